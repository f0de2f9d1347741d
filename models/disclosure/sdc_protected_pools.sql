with windows as {{ pooled_windows() }},

cohorts as (
    select
        cohort_id,
        subject,
        grade,
        counted.members,
        counted.histories,
        counted.pupils as cell_ids
    from {{ ref('sdc_protected_cohorts') }} as counted
    inner join {{ ref('est_trend_cohorts') }} using (cohort_id)
    semi join windows using (subject, grade)
),

members as (
    select
        cohort_id,
        unnest(members, recursive := true)  -- noqa: AL03
    from cohorts
),

-- A year that is shown by itself adds nothing, so a pooled figure reveals just the sum of its hidden years.
parts as (
    select
        windows.*,
        group_type,
        group_value,
        format('{} in {}-{}', group_type, windows.from_year, windows.to_year) as grouping,
        list(members.cell_id) as cell_ids,
        dense_rank() over (
            order by windows.to_year, windows.subject, windows.grade, group_type, group_value
        ) as set_id
    from members
    inner join {{ ref('sdc_reported_groups') }} as groups using (cohort_id, group_type, group_value)
    inner join windows using (cohort_id)
    where groups.is_hidden and groups.pupil_count > 0
    group by
        windows.subject, windows.grade, windows.from_year, windows.to_year, windows.cohort_id, group_type, group_value
),

judged as (
    {{ protect_across_years('cohorts', 'parts') }}
),

hidden as (
    select
        subject,
        grade,
        list(distinct struct_pack(to_year, group_type, group_value)) as pools
    from parts
    where set_id in (select unnest(judged.hidden) from judged)
    group by all
)

select
    subject,
    grade,
    judged.cohorts,
    hidden.pools as hidden_pools
from judged
left join hidden using (subject, grade)
