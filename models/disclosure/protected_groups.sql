{{ per_release() }}

with cohorts as (
    select
        cohorts.*,
        settings.min_group_size
    from {{ ref('cohorts') }} as cohorts
    inner join {{ ref('series_settings') }} as settings using (subject, grade)
    where cohorts.year is not null
),

released as (
    select * from {{ released('participation') }}
),

cell_lists as (
    select
        cohort_id,
        list({ 'pupil_count': took_part, 'exempt': exempt, 'absent': absent } order by cell_id) as cells
    from {{ ref('cells') }}
    group by cohort_id
),

members as (
    select
        cohort_id,
        group_type,
        group_value,
        list_sort(list(cell_id)) as cell_ids
    from {{ ref('group_cells') }}
    group by all
),

group_lists as (
    select
        cohorts.cohort_id,
        cohorts.min_group_size,
        max(released.min_group_size) as released_min_group_size,
        list({
            'group_type': group_type,
            'group_value': group_value,
            'cell_ids': members.cell_ids,
            'was_listed': released.status is not null,
            'was_kept': released.is_kept is true,
            'pupil_count': released.pupil_count,
            'exempt': released.exempt,
            'absent': released.absent
        } order by group_type <> 'all', group_type, group_value) as groups
    from members
    inner join cohorts using (cohort_id)
    left join released using (subject, grade, year, group_type, group_value)
    group by all
),

protected as materialized (
    select
        cohort_id,
        anchorline_protect_groups(
            cell_lists.cells, group_lists.groups, group_lists.min_group_size, group_lists.released_min_group_size
        ) as groups
    from group_lists
    inner join cell_lists using (cohort_id)
)

select
    cohort_id,
    unnest(groups, recursive := true)  -- noqa: AL03
from protected
