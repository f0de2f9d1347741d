with cohorts as (
    select
        *,
        {{ series_name('trend_cohorts') }} as series
    from {{ ref('est_trend_cohorts') }} as trend_cohorts
),

link_failures as (
    select
        cohorts.series,
        cohorts.year,
        failures.problem,
        coalesce(nullif(array_to_string(failures.items[:20], ', '), ''), 'none') as items
    from {{ linked('failures') }} as failures
    inner join cohorts on failures.cohort_id = cohorts.cohort_id
),

populations as (
    select
        cohorts.series,
        cohorts.year,
        fitted.population['mean'] as mean,
        fitted.population['sd'] as sd,
        coalesce(isfinite(fitted.population['mean'] + fitted.population['sd'] + list_sum(errors.of_to)), false)
            as is_finite
    from {{ linked('cohorts') }} as fitted
    inner join cohorts on fitted.cohort_id = cohorts.cohort_id
    left join {{ linked('errors') }} as errors
        on fitted.cohort_id = errors.from_cohort_id and fitted.cohort_id = errors.to_cohort_id
    -- A lone pupil on a bank may lie anywhere, and is not published.
    where cohorts.withheld_because is null
)

{{ gate('results', ['link_failures', 'populations']) }}
