-- noqa: disable=AM04
select
    draft.*,
    groups.is_hidden,
    groups.is_provisional
from {{ ref('draft_scale_trends') }} as draft
inner join {{ ref('reported_groups') }} as groups using (cohort_id, group_type, group_value)
