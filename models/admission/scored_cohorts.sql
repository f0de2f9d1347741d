-- noqa: disable=AM04
with complete as (
    select cohort_id from {{ ref('admissions') }}
    where waiting_count = 0
)

select delivered.*
from {{ ref('delivered_cohorts') }} as delivered
semi join complete using (cohort_id)
union all by name
select * from {{ ref('repacked_cohorts') }}
