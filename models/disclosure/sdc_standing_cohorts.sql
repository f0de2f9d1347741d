-- Format 1 let a group keep older figures, and counted pupils with no value into another group more readily.
with stale as (
    select
        cohorts.cohort_id,
        max(released.min_group_size) as min_group_size
    from {{ released('participation', [{'name': 'is_kept', 'data_type': 'boolean'}]) }} as released
    inner join {{ ref('cohorts') }} as cohorts using (subject, grade, year)
    where not released.is_provisional and (select plan.is_unrecorded from {{ ref('rel_plan') }} as plan)
    group by cohorts.cohort_id
    having
        bool_or(released.is_kept)
        or cohorts.cohort_id in (
            select blanks.cohort_id from {{ ref('sdc_reported_groups') }} as blanks
            where blanks.group_value like '%(blank)%' and blanks.pupil_count < blanks.min_group_size
        )
),

standing as (
    select * from stale
    union
    select * from {{ remembered('ledger_standing') }}
)

select
    cohort_id,
    subject,
    grade,
    cohorts.year,
    standing.min_group_size
from standing
inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
inner join {{ ref('adm_series') }} as settings using (subject, grade)
where
    settings.min_group_size <= standing.min_group_size
    and (select plan.reason is null from {{ ref('rel_plan') }} as plan)
