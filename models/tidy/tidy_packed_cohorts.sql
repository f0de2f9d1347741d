select
    cohorts.cohort_id,
    cohorts.input_key,
    scored_cohorts.input_key as packed_key,
    scored_cohorts.forms,
    scored_cohorts.cell_ids,
    scored_cohorts.design
from {{ ref('adm_scored_cohorts') }} as scored_cohorts
inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
where cohorts.pupil_count > 0
