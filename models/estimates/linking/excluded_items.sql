select
    cohort_id,
    item,
    reason
from {{ linked('excluded') }}
