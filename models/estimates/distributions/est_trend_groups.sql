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
    groups.group_type,
    groups.group_value,
    groups.pupil_count,
    groups.is_hidden,
    groups.is_provisional,
    if(cohorts.scale_id is null, 'unlinked', 'not_estimable') as status_without_estimate
from {{ ref('est_trend_cohorts') }} as cohorts
inner join {{ ref('sdc_reported_groups') }} as groups on cohorts.cohort_id = groups.cohort_id
