select
    cohorts.cohort_id,
    cohorts.subject,
    cohorts.grade,
    cohorts.year,
    cohorts.base_year,
    cohorts.scale_id,
    cohorts.scale_sd,
    cohorts.percentiles,
    cohorts.levels,
    cohort_groups.group_type,
    cohort_groups.group_value,
    cohort_groups.pupil_count,
    if(cohorts.scale_id is null, 'unlinked', 'not_estimable') as status_without_estimate
from {{ ref('trend_cohorts') }} as cohorts
inner join {{ ref('cohort_groups') }} as cohort_groups on cohorts.cohort_id = cohort_groups.cohort_id
