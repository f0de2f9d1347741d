with effects as (
    select
        {{ series_name('cohorts') }} as series,
        cohorts.year,
        effects.blank_count,
        abs(effects.mean_if_wrong - effects.mean_if_missing) * cohorts.scale_sd as points,
        -- In tenths of the base year's SD, which are scale points on the default scale.
        abs(effects.mean_if_wrong - effects.mean_if_missing) * 10 as movement
    from {{ ref('qa_blank_effects') }} as effects
    inner join {{ ref('est_trend_cohorts') }} as cohorts on effects.cohort_id = cohorts.cohort_id
),

undecided_blanks as (
    select
        series,
        string_agg(format('{:,} in {}', blank_count::bigint, year), ', ' order by year) as counts,
        max(coalesce(movement, 99)) as movement,
        if(
            count(points) = count(*),
            format('moves the mean of {} by {:.2f} points', arg_max(year, points), max(points)),
            'may decide whether the years can be linked'
        ) as effect
    from effects
    group by series
)

{{ gate('blanks', ['undecided_blanks']) }}
