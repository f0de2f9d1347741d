-- depends_on: {{ ref('qa_result_gate') }}

select
    fitted.cohort_id,
    fitted.scale_id,
    fitted.sets_scale,
    fitted.population,
    fitted.items,
    fitted.bend,
    fitted.routed_forms,
    -- A new year refits its scale, but earlier years come out the same and so keep their key.
    md5(concat_ws(
        ' ', cohorts.input_key, fitted.population, fitted.items, fitted.bend::float[], level_cuts.cuts,
        counted.members_key
    )) as input_key
from {{ linked('cohorts') }} as fitted
inner join {{ ref('cohorts') }} as cohorts on fitted.cohort_id = cohorts.cohort_id
inner join {{ ref('sdc_protected_cohorts') }} as counted on fitted.cohort_id = counted.cohort_id
inner join {{ ref('est_level_cuts') }} as level_cuts on fitted.scale_id = level_cuts.scale_id
