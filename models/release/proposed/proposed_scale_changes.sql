-- noqa: disable=AM04
-- A change and one of its two means give the other mean.
select
    draft.*,
    earlier.is_hidden or later.is_hidden as is_hidden,
    earlier.is_provisional or later.is_provisional as is_provisional
from {{ ref('draft_scale_changes') }} as draft
inner join {{ ref('reported_groups') }} as earlier
    on
        draft.from_cohort_id = earlier.cohort_id
        and draft.group_type = earlier.group_type and draft.group_value = earlier.group_value
inner join {{ ref('reported_groups') }} as later
    on
        draft.to_cohort_id = later.cohort_id
        and draft.group_type = later.group_type and draft.group_value = later.group_value
