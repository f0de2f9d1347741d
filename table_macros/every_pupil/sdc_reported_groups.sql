select
    cohort_id,
    'all' as group_type,
    'all' as group_value,
    pupil_count,
    false as is_hidden,
    is_provisional
from {{ ref('cohorts') }}
