with calibrated as {{ pending('est_calibrated_cohorts') }}

select
    cohort_id,
    calibrated.input_key,
    packed.packed_key,
    cohorts.pupil_count,
    anchorline_pupil_scores(packed.forms, calibrated.items, calibrated.population) as scores
from calibrated
inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
inner join {{ ref('tidy_packed_cohorts') }} as packed using (cohort_id)
