with moved as (
    select
        *,
        concat_ws(
            ', ', table_name || '.' || measure, nullif(group_type || ' ' || group_value, 'all all'), detail
        ) as figure
    from {{ ref('rel_moved_figures') }}
    where not is_stale
),

-- A release that records no choice of model was made with the textbook's.
unpinned as (
    select
        subject,
        grade,
        true as has_other_model
    from {{ ref('adm_series') }} as own
    anti join {{ released('model_choices') }} using (subject, grade)
    where own.item_model <> '2pl' or own.population <> 'normal' or own.drift = 'free'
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
        if(
            any_value(unpinned.has_other_model) and any_value(cohorts.cohort_id) is not null,
            'The last release assumed no guessing and normal cohorts, and kept anchors that moved by under 0.5. '
            || 'To stay with that model, set `item_model: 2pl`, `population: normal` and, unless it is `keep`, '
            || '`drift: large` in anchorline.yml. Or undo any',
            'Undo the'
        ) as remedy,
        (select plan.reason from {{ ref('rel_plan') }} as plan) as reason
    from moved
    left join {{ ref('cohorts') }} as cohorts using (subject, grade, year)
    left join unpinned using (subject, grade)
    group by moved.subject, moved.grade, year
),

exposures as (
    select
        concat_ws(' in ', rosters.year, {{ series_name('rosters') }}) as place,
        max(admissions.unmatched_count) as unmatched_count,
        case
            when rosters.is_replaced and rosters.is_released then 'replaced'
            when rosters.exposed_count > 0 or bool_or(protected.is_exposing) then 'removed'
            when rosters.reweighted_count between 1 and rosters.min_group_size - 1 then 'reweighted'
            when bool_or(admissions.unmatched_count between 1 and rosters.min_group_size - 1) then 'unmatched'
        end as problem
    from {{ ref('adm_rosters') }} as rosters
    inner join {{ ref('adm_decisions') }} as admissions using (roster_id)
    left join {{ ref('sdc_protected_cohorts') }} as protected using (cohort_id)
    where (select plan.reason is null from {{ ref('rel_plan') }} as plan)
    group by
        place, rosters.exposed_count, rosters.reweighted_count, rosters.is_replaced, rosters.is_released,
        rosters.min_group_size
    having problem is not null
)

{{ gate('revision', ['changed_years', 'exposures']) }}
