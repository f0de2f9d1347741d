{{ per_release() }}

-- Of a release that is not in the ledger, only the counts are known.
with unrecorded as (
    select
        subject,
        grade,
        year,
        json_array('group', group_type, group_value)::varchar as name,
        pupil_count
    from {{ released('participation') }}
    where group_type <> 'all'
    union all by name
    select
        subject,
        grade,
        year,
        json_array('item', item)::varchar as name,
        pupil_count
    from {{ released('item_statistics') }}
)

select
    cohort_id,
    name,
    pupil_count
from {{ remembered('ledger_counts') }}
union
select
    cohorts.cohort_id,
    unrecorded.name,
    unrecorded.pupil_count
from unrecorded
inner join {{ ref('cohorts') }} as cohorts using (subject, grade, year)
where unrecorded.pupil_count is not null and (select plan.is_unrecorded from {{ ref('release_plan') }} as plan)
