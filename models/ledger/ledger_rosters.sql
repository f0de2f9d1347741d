-- noqa: disable=AM04
select
    roster_id,
    secret,
    roster
from {{ ref('rosters') }}
union all
select earlier.*
from {{ remembered('ledger_rosters') }} as earlier
anti join {{ ref('rosters') }} using (roster_id)
