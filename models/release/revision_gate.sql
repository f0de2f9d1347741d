with moved as (
    select
        *,
        concat_ws(
            ', ', table_name || '.' || measure, nullif(group_type || ' ' || group_value, 'all all'), detail
        ) as figure
    from {{ ref('moved_figures') }}
),

changed_years as (
    select
        {{ series_name('moved') }} as series,
        year,
        case
            when any_value(cohorts.cohort_id) is null then 'was released, and is no longer in the exports'
            else format(
                'is final, and {:,} of its figures would change. For example, {}',
                count(*),
                first(
                    if(
                        moved.new_value is null,
                        moved.figure || ' would be withdrawn',
                        format('{} would go from {:.6g} to {:.6g}', moved.figure, moved.old_value, moved.new_value)
                    )
                    order by
                        moved.group_type <> 'all' asc,
                        moved.table_name <> 'scale_trends' asc,
                        abs(moved.new_value - moved.old_value) desc,
                        moved.figure asc
                )
            )
        end as change,
        (select plan.reason from {{ ref('release_plan') }} as plan) as reason
    from moved
    left join {{ ref('cohorts') }} as cohorts using (subject, grade, year)
    group by moved.subject, moved.grade, year
)

{{ gate('revision', ['changed_years']) }}
