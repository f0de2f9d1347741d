select
    cohort_id,
    min_group_size
from {{ ref('sdc_standing_cohorts') }}
