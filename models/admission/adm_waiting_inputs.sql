select
    inputs.* replace ({{ hash_of('inputs.input_key, admissions.waiting') }} as input_key),
    admissions.waiting
from {{ ref('stg_cohort_inputs') }} as inputs
inner join {{ ref('adm_decisions') }} as admissions using (cohort_id)
where admissions.waiting_count > 0 and admissions.pupil_count > 0
