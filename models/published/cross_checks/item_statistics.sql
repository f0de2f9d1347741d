with fits as (
    select
        cohort_id,
        unnest(items, recursive := true)  -- noqa: AL03
    from {{ ref('est_cohort_fits') }}
),

-- The anchors' shares, less probability_trends, are the answers of those who are not anchor pupils.
differences as (
    select
        sets.cohort_id,
        unnest(trend.effect['left_out_items']) as item
    from {{ ref('est_probability_fits') }} as fits
    cross join unnest(fits.trend) as trend (effect)
    inner join {{ ref('est_trend_cohorts') }} as cohorts
        on fits.subject = cohorts.subject and fits.grade = cohorts.grade and trend.effect['year'] = cohorts.year
    inner join {{ ref('sdc_counted_sets') }} as sets on cohorts.cohort_id = sets.cohort_id
    where sets.kind = 'left out of the anchor pupils' and sets.is_hidden
)

select
    cohorts.subject,
    cohorts.grade,
    item,
    cohorts.year,
    if(sets.is_hidden, null, cohort_items.pupil_count) as pupil_count,
    if(sets.is_hidden or differences.item is not null, null, cohort_items.share_correct) as share_correct,
    if(sets.is_hidden, null, fits.item_rest_correlation) as item_rest_correlation,
    if(sets.is_hidden, null, fits.rmsd) as rmsd,
    case
        when cohorts.scale_id is null then 'unlinked'
        when excluded.item is not null then 'excluded'
        else 'used'
    end as status,
    case
        -- A reason such as "no variation" would tell what those few pupils scored.
        when cohort_items.pupil_count < cohorts.min_group_size then 'too few responses to show'
        when excluded.item is not null then excluded.reason
        when sets.is_hidden or differences.item is not null then 'too close to another published set of pupils'
    end as reason
from {{ ref('tidy_cohort_items') }} as cohort_items
inner join {{ ref('est_trend_cohorts') }} as cohorts using (cohort_id)
inner join {{ ref('sdc_counted_sets') }} as sets using (cohort_id, item)
left join fits using (cohort_id, item)
left join {{ linked('excluded') }} as excluded using (cohort_id, item)
left join differences using (cohort_id, item)
-- The items that a lone pupil got in an adaptive test would show how they did.
where cohorts.pupil_count >= cohorts.min_group_size
