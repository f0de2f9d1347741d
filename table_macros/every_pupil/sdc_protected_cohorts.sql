select
    cohort_id,
    list_transform(cell_ids, lambda id: { 'cell_id': id }) as pupils,
    [{ 'group_type': 'all', 'group_value': 'all', 'cell_id': 0 }] as members,
    0 as members_key
from {{ ref('tidy_packed_cohorts') }}
