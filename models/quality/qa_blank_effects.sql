with blank_counts as (
    select
        cohorts.scale_id,
        cohorts.cohort_id,
        sum(cohort_items.blank_count) as blank_count
    from {{ ref('tidy_cohort_items') }} as cohort_items
    inner join {{ ref('est_trend_cohorts') }} as cohorts on cohort_items.cohort_id = cohorts.cohort_id
    group by cohorts.scale_id, cohorts.cohort_id
),

undecided as (
    select * from {{ pending('tidy_scales') }}
    where scale_id in (
        select blank_counts.scale_id from blank_counts
        where blank_counts.blank_count > 0
    )
),

both_ways as materialized (
    select
        'missing' as blanks,
        scale_id,
        result
    from ({{ link_scales('undecided', with_cross_checks=false) }})
    union all
    select
        'wrong' as blanks,
        scale_id,
        result
    from ({{ link_scales('undecided', with_cross_checks=false, blanks_as_wrong=true) }})
),

means as (
    select
        both_ways.blanks,
        populations.population.cohort_id,
        populations.population.mean
    from both_ways
    cross join unnest(both_ways.result.populations) as populations (population)
)

select
    undecided.scale_id,
    undecided.input_key,
    blank_counts.cohort_id,
    blank_counts.blank_count,
    max(means.mean) filter (means.blanks = 'missing') as mean_if_missing,
    max(means.mean) filter (means.blanks = 'wrong') as mean_if_wrong
from undecided
inner join blank_counts on undecided.scale_id = blank_counts.scale_id
left join means on blank_counts.cohort_id = means.cohort_id
group by undecided.scale_id, undecided.input_key, blank_counts.cohort_id, blank_counts.blank_count
