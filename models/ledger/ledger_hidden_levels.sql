-- noqa: disable=AM04
select
    cohort_id,
    cuts_key,
    set_number
from {{ ref('hidden_levels') }}
union
select * from {{ remembered('ledger_hidden_levels') }}
