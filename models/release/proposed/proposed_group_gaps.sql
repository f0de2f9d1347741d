-- noqa: disable=AM04
-- A gap and one of its two means give the other mean. The whole cohort is published whenever any group is.
select
    draft.*,
    groups.is_hidden or others.is_hidden is true as is_hidden,
    groups.is_provisional
from {{ ref('draft_group_gaps') }} as draft
inner join {{ ref('reported_groups') }} as groups using (cohort_id, group_type, group_value)
left join {{ ref('reported_groups') }} as others
    on
        draft.cohort_id = others.cohort_id
        and draft.group_type = others.group_type
        and draft.compared_with = others.group_value
