{{ per_release() }}
-- depends_on: {{ ref('result_gate') }}

with means as (
    select
        cohorts.subject,
        cohorts.grade,
        left_out.item,
        cohorts.year,
        cohorts.scale_sd,
        if(cohorts.withheld_because is null, cohorts.scale_mean + cohorts.scale_sd * left_out.mean, null) as estimate,
        coalesce(cohorts.withheld_because, 'published') as status
    from {{ linked('left_out') }} as left_out
    inner join {{ ref('trend_cohorts') }} as cohorts on left_out.cohort_id = cohorts.cohort_id
)

select
    subject,
    grade,
    item,
    year,
    if(
        statistics.is_kept and abs(means.estimate - released.estimate) < 0.01 * means.scale_sd,
        released.estimate,
        means.estimate
    ) as estimate,
    means.status
from means
left join {{ ref('item_statistics') }} as statistics using (subject, grade, item, year)
left join {{ released('anchor_sensitivity') }} as released using (subject, grade, item, year)
