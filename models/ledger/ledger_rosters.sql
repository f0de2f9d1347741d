select
    roster_id,
    secret,
    roster
from {{ ref('adm_rosters') }}
union all
select earlier.*
from {{ recalled('ledger_rosters') }} as earlier
anti join {{ ref('adm_rosters') }} using (roster_id)
