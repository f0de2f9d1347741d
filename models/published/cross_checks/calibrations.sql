-- depends_on: {{ ref('qa_result_gate') }}

select
    scales.subject,
    coalesce(cohorts.grade, scales.grade) as grade,
    fits.method,
    cohorts.year,
    scales.base_year,
    if(cohorts.withheld_because is null, fits.log_likelihood, null) as log_likelihood,
    fits.passes,
    fits.largest_gradient,
    if(fits.has_converged, 'converged', 'not_converged') as status
from {{ linked('fits') }} as fits
inner join {{ ref('tidy_scales') }} as scales on fits.scale_id = scales.scale_id
left join {{ ref('est_trend_cohorts') }} as cohorts on fits.cohort_id = cohorts.cohort_id
