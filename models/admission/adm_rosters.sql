with plan as (
    select * from {{ ref('rel_plan') }}
),

earlier as (
    select * from {{ recalled('ledger_rosters') }}
),

released as (
    select
        subject,
        grade,
        year,
        null as occasion,
        pupil_count
    from {{ released('participation') }}
    where group_type = 'all'
    union all by name
    select
        subject,
        grade,
        occasion
    from {{ released('rasch_tests') }}
),

cohorts as (
    select
        inputs.cohort_id,
        inputs.subject,
        inputs.grade,
        inputs.year,
        inputs.occasion,
        released.subject is not null as is_released,
        released.pupil_count as released_count
    from {{ ref('stg_cohort_inputs') }} as inputs
    left join released
        on
            (inputs.subject, inputs.grade, inputs.year, inputs.occasion)
            is not distinct from (released.subject, released.grade, released.year, released.occasion)
),

unrecorded_files as (
    select unnest(unrecorded_files, recursive := true) from plan
),

unrecorded_sources as (
    select map_from_entries(list(distinct row(parts.source, unrecorded_files.first_release))) as first_releases
    from {{ ref('stg_export_parts') }} as parts
    inner join unrecorded_files using (file)
),

rolls as (
    select
        secrets.roster_id,
        cohorts.subject,
        cohorts.grade,
        cohorts.year,
        secrets.secret,
        bool_or(cohorts.is_released) as is_released,
        list({
            'cohort_id': cohort_id,
            'is_post': cohorts.occasion is not distinct from 'post',
            'roll': delivered.roll,
            'keys': secrets.keys,
            'is_unrecorded': plan.is_unrecorded and cohorts.is_released,
            'unrecorded_count': if(plan.is_unrecorded, cohorts.released_count, null),
            'first_releases': [unrecorded.first_releases[source] for source in delivered.sources]  -- noqa: RF02
        }) as cohorts
    from cohorts
    inner join {{ ref('stg_delivered_cohorts') }} as delivered using (cohort_id)
    inner join {{ ref('adm_keys') }} as secrets using (cohort_id)
    cross join plan
    cross join unrecorded_sources as unrecorded
    group by all
),

admitted as materialized (
    select
        rolls.* exclude (cohorts),  -- noqa: RF02
        settings.min_group_size,
        anchorline_admit(rolls.cohorts, earlier.roster, settings.min_group_size) as found
    from rolls
    inner join {{ ref('stg_series') }} as settings using (subject, grade)
    left join earlier using (roster_id)
)

select
    * exclude (found),
    unnest(found)  -- noqa: AL03
from admitted
