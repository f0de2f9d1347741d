select
    cohort_id,
    group_type,
    group_value,
    groups.is_provisional,
    groups.is_hidden or hidden.cohort_id is not null as is_hidden
from {{ ref('reported_groups') }} as groups
left join {{ ref('hidden_levels') }} as hidden using (cohort_id, group_type, group_value)
