select
    scale_id,
    {{ hash_of('scales.input_key, list(hash(protected.anchor_pupils) order by cohort_id)') }} as input_key
from {{ ref('tidy_scales') }} as scales
inner join {{ ref('est_trend_cohorts') }} using (scale_id)
inner join {{ ref('sdc_protected_forms') }} as protected using (cohort_id)
group by scale_id, scales.input_key
