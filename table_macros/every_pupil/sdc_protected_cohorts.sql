select
    cohort_id,
    cell_ids as pupils,
    [{ 'group_type': 'all', 'group_value': 'all', 'cell_id': 0 }] as members,
    0 as members_key
from {{ ref('tidy_packed_cohorts') }}
