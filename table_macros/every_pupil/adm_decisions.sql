select
    subject,
    grade,
    year
from {{ ref('stg_cohort_inputs') }}
