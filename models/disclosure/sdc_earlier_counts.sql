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
    union all by name
    -- It may be the cover of a small group in a still earlier release, so it stays hidden until it has changed.
    select
        subject,
        grade,
        year,
        json_array('hidden group', group_type, group_value, released.min_group_size)::varchar as name,
        members.pupil_count
    from {{ ref('sdc_group_members') }} as members
    inner join {{ ref('cohorts') }} using (cohort_id)
    inner join {{ released('participation') }} as released using (subject, grade, year, group_type, group_value)
    where released.status = 'suppressed' and (select count(*) > 1 from {{ released('releases') }})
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
where unrecorded.pupil_count is not null and (select plan.is_unrecorded from {{ ref('rel_plan') }} as plan)
