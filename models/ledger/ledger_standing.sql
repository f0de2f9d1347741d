select
    cohort_id,
    min_group_size
from {{ ref('standing_cohorts') }}
