select
    secrets.*,
    anchorline_pupil_keys(delivered.roll, delivered.marks, secrets.secret) as keys
from {{ pending('adm_secrets') }} as secrets
inner join {{ ref('stg_delivered_cohorts') }} as delivered using (cohort_id)
where delivered.pupil_count is not null
