with complete as (
    select cohort_id from {{ ref('adm_decisions') }}
    where waiting_count = 0
)

select delivered.*
from {{ ref('stg_delivered_cohorts') }} as delivered
semi join complete using (cohort_id)
union all by name
select * from {{ ref('adm_repacked_cohorts') }}
