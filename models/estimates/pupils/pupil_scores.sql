select
    cohorts.subject,
    cohorts.grade,
    cohorts.year,
    cohorts.base_year,
    pupils.pupil_id,
    pupils.form,
    pupils.weight,
    cells.labels,
    cohorts.scale_mean + cohorts.scale_sd * thetas.wle as score,
    cohorts.scale_sd * thetas.wle_error as standard_error,
    cohorts.scale_mean + cohorts.scale_sd * thetas.eap as eap,
    1 + list_sum([(score >= cut)::integer for cut in level_cuts.cuts])::integer as level  -- noqa: RF02
from {{ ref('est_pupil_thetas') }} as thetas
inner join {{ ref('est_packed_pupil_scores') }} using (input_key)
inner join {{ ref('tidy_cohort_pupils') }} as pupils using (cohort_id, packed_key, position)
inner join {{ ref('tidy_cells') }} as cells using (cohort_id, cell_id)
inner join {{ ref('est_trend_cohorts') }} as cohorts using (cohort_id)
inner join {{ ref('est_level_cuts') }} as level_cuts using (scale_id)
