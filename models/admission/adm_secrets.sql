with cohorts as (
    select
        inputs.cohort_id,
        {{ hash_of('lower(inputs.subject), lower(inputs.grade), inputs.year') }} as roster_id,
        inputs.input_key
    from {{ ref('stg_cohort_inputs') }} as inputs
    anti join {{ ref('adm_early_cohorts') }} using (cohort_id)
),

secrets as materialized (
    select
        roster_id,
        coalesce(any_value(earlier.secret), uuid()::varchar) as secret
    from cohorts
    left join {{ recalled('ledger_rosters') }} as earlier using (roster_id)
    group by roster_id
)

select
    cohorts.cohort_id,
    roster_id,
    secrets.secret,
    {{ hash_of('cohorts.input_key, secrets.secret') }} as input_key
from cohorts
inner join secrets using (roster_id)
