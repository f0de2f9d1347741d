with regressions as (
    select
        cohorts.cohort_id,
        trend.effect['left_out_count'] as left_out_count,
        lead.effect['other_pupil_count'] as other_count
    from {{ ref('est_probability_fits') }} as fits
    cross join unnest(fits.trend) as trend (effect)
    inner join unnest(fits.representativeness) as lead (effect) on trend.effect['year'] = lead.effect['year']
    inner join {{ ref('est_trend_cohorts') }} as cohorts
        on fits.subject = cohorts.subject and fits.grade = cohorts.grade and trend.effect['year'] = cohorts.year
    where trend.effect['pupil_count'] > 0
),

sets as (
    select
        cohort_id,
        'item' as kind,
        item,
        pupil_count
    from {{ ref('tidy_cohort_items') }}
    union all by name
    select
        cohort_id,
        unnest(['left out of the anchor pupils', 'compared with the anchor pupils']) as kind,
        unnest([left_out_count, other_count]) as pupil_count
    from regressions
),

named as (
    select
        *,
        if(item is null, json_array(kind), json_array(kind, item))::varchar as name
    from sets
)

select
    named.*,
    named.pupil_count between 1 and cohorts.min_group_size - 1
    or {{ is_near_earlier_count('named', 'named.name', 'cohorts.min_group_size') }} as is_hidden
from named
inner join {{ ref('est_trend_cohorts') }} as cohorts using (cohort_id)
