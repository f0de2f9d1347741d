-- depends_on: {{ ref('qa_result_gate') }}

select
    cohorts.subject,
    cohorts.grade,
    left_out.item,
    cohorts.year,
    if(cohorts.withheld_because is null, cohorts.scale_mean + cohorts.scale_sd * left_out.mean, null) as estimate,
    coalesce(cohorts.withheld_because, 'published') as status
from {{ linked('left_out') }} as left_out
inner join {{ ref('est_trend_cohorts') }} as cohorts on left_out.cohort_id = cohorts.cohort_id
