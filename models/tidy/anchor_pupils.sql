select distinct
    cohort_id,
    position,
    pupil_id
from {{ ref('anchor_responses') }}
