{{ per_release() }}

with released_cohorts as (
    select
        subject,
        grade,
        year,
        group_type,
        max(pupil_count) as pupil_count,
        max(estimate) filter (statistic = 'mean') as mean,
        sum(lower_cut) as cut_total
    from {{ released('pupil_score_summaries') }}
    where group_type = 'all'
    group by all
),

groups as (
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
        case
            when summaries.pupil_count < groups.min_group_size then 'suppressed'
            -- Here the whole cohort is kept too, or its mean would give a late pupil's exact score.
            when
                abs(summaries.pupil_count - released.pupil_count) between 1 and groups.min_group_size - 1
                and abs(summaries.mean - released.mean) / cohorts.scale_sd
                < least(5 * groups.min_group_size / summaries.pupil_count, 0.1)
                and abs(list_sum(level_cuts.cuts) - released.cut_total) / cohorts.scale_sd < 0.1
                then 'kept'
            else groups.treatment
        end as treatment,
        -- A kept group's new shares would give its present count away.
        levels.treatment <> groups.treatment as hides_levels
    from {{ ref('reported_groups') }} as groups
    left join released_cohorts as released using (subject, grade, year, group_type)
    inner join {{ ref('trend_cohorts') }} as cohorts using (cohort_id)
    left join {{ ref('level_cuts') }} as level_cuts using (scale_id)
    left join {{ ref('group_score_summaries') }} as summaries using (cohort_id, group_type, group_value)
    inner join {{ ref('reported_levels') }} as levels using (cohort_id, group_type, group_value)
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

proposed as (
    select
        * replace (if(is_revealing, 'suppressed', treatment) as treatment),
        case when base_year is null then 'unlinked' when estimate is null then 'not_estimable' else 'published' end
            as status
    from statistics
)

{{ disclosed(
    'proposed',
    keys=['subject', 'grade', 'year', 'group_type', 'group_value', 'statistic'],
    labels=['base_year', 'lower_cut', 'upper_cut']
) }}
