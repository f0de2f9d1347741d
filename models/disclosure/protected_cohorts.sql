{{ per_release() }}

with cohorts as (
    select
        cohorts.*,
        settings.min_group_size,
        plan.is_unrecorded
    from {{ ref('cohorts') }} as cohorts
    inner join {{ ref('series_settings') }} as settings using (subject, grade)
    cross join {{ ref('release_plan') }} as plan
    where cohorts.year is not null and cohorts.pupil_count > 0
),

members as (
    select
        cohort_id,
        group_cells.group_type,
        group_cells.group_value,
        list_sort(list(cell_id)) as cell_ids,
        sum(cells.took_part) as pupil_count
    from {{ ref('group_cells') }} as group_cells
    inner join {{ ref('cells') }} as cells using (cohort_id, cell_id)
    group by all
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
            ) }},
            'pupil_count': released.pupil_count,
            'exempt': released.exempt,
            'absent': released.absent
        } order by group_type <> 'all', group_type, group_value) as groups
    from members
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
    inner join {{ ref('scored_cohorts') }} as scored using (cohort_id)
    inner join {{ ref('admissions') }} as admissions using (cohort_id)
    left join {{ earlier_histories('groups') }} as earlier using (cohort_id)
)

select
    cohort_id,
    made_from,
    hash(found['members'], found['pupils']) as members_key,
    unnest(found)  -- noqa: AL03
from protected
