with cohorts as (
    select
        cohorts.*,
        settings.min_group_size,
        plan.is_unrecorded
    from {{ ref('cohorts') }} as cohorts
    inner join {{ ref('adm_series') }} as settings using (subject, grade)
    cross join {{ ref('rel_plan') }} as plan
    where cohorts.year is not null and cohorts.pupil_count > 0
),

group_lists as (
    select
        cohort_id,
        list({
            'group_type': group_type,
            'group_value': group_value,
            'cell_ids': members.cell_ids,
            'is_withheld': {{ is_near_earlier_count(
                'members', "json_array('group', members.group_type, members.group_value)", 'cohorts.min_group_size'
            ) }} or {{ is_near_earlier_count(
                'members',
                "json_array('hidden group', members.group_type, members.group_value, cohorts.min_group_size)",
                'cohorts.min_group_size',
                smallest_change=0
            ) }},
            'pupil_count': released.pupil_count,
            'exempt': released.exempt,
            'absent': released.absent
        } order by group_type <> 'all', group_type, group_value) as groups
    from {{ ref('sdc_group_members') }} as members
    inner join cohorts using (cohort_id)
    left join {{ released('participation') }} as released using (subject, grade, year, group_type, group_value)
    group by all
),

protected as materialized (
    select
        cohort_id,
        cohorts.input_key as made_from,
        anchorline_protect_groups(
            scored.roll,
            admissions.people,
            group_lists.groups,
            earlier.histories,
            admissions.rules,
            not cohorts.is_unrecorded and cohorts.input_key is not distinct from earlier.made_from
        ) as found
    from cohorts
    inner join group_lists using (cohort_id)
    inner join {{ ref('adm_scored_cohorts') }} as scored using (cohort_id)
    inner join {{ ref('adm_decisions') }} as admissions using (cohort_id)
    left join {{ earlier_histories('groups') }} as earlier using (cohort_id)
)

select
    cohort_id,
    made_from,
    hash(found['members'], found['pupils']) as members_key,
    unnest(found)  -- noqa: AL03
from protected
