-- noqa: disable=AM04
select
    draft.*,
    groups.is_hidden,
    groups.is_provisional
from {{ ref('draft_level_shares') }} as draft
inner join {{ ref('reported_levels') }} as groups using (cohort_id, group_type, group_value)
