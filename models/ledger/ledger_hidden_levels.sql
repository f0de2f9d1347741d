select
    cohort_id,
    cuts_key,
    set_number
from {{ ref('sdc_hidden_levels') }}
union
select * from {{ remembered('ledger_hidden_levels') }}
