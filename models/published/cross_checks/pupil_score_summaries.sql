with groups as (
    select
        groups.subject,
        groups.grade,
        groups.year,
        groups.group_type,
        groups.group_value,
        cohorts.base_year,
        cohorts.percentiles as ranks,
        coalesce(level_cuts.cuts, list_sort(cohorts.levels), [null, null]) as cuts,
        summaries.* exclude (cohort_id, input_key, group_type, group_value),  -- noqa: RF02
        groups.is_hidden or (summaries.pupil_count < groups.min_group_size) is true as is_hidden,
        hidden.cohort_id is not null as hides_levels
    from {{ ref('sdc_reported_groups') }} as groups
    inner join {{ ref('est_trend_cohorts') }} as cohorts using (cohort_id)
    left join {{ ref('est_level_cuts') }} as level_cuts using (scale_id)
    left join {{ ref('est_group_score_summaries') }} as summaries using (cohort_id, group_type, group_value)
    left join {{ ref('sdc_hidden_levels') }} as hidden using (cohort_id, group_type, group_value)
),

statistics as (
    select
        *,
        unnest(['mean', 'sd']) as statistic,
        unnest([mean, sd]) as estimate
    from groups
    union all by name
    select
        *,
        'percentile_' || {{ plain_number('unnest(ranks)::varchar') }} as statistic,
        unnest(percentiles) as estimate,
        {{ has_few_beyond('unnest(ranks)', 'pupil_count') }} or unnest(pupils_beyond) < 5 as is_revealing
    from groups
    union all by name
    select
        *,
        'level_' || unnest(range(1, len(cuts) + 2)) as statistic,
        unnest(level_shares) as estimate,
        unnest([null] || cuts) as lower_cut,
        unnest(cuts) as upper_cut,
        hides_levels as is_revealing
    from groups
),

statistics_to_show as (
    select
        * replace (is_hidden or is_revealing is true as is_hidden),
        case when base_year is null then 'unlinked' when estimate is null then 'not_estimable' else 'published' end
            as status
    from statistics
)

{{ disclosed('statistics_to_show', labels=['base_year', 'lower_cut', 'upper_cut']) }}
