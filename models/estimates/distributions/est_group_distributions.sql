with fitted as (
    select * from {{ pending('est_calibrated_cohorts') }}
),

described as materialized (
    select
        fitted.cohort_id,
        fitted.input_key,
        anchorline_describe_groups(
            packed.forms,
            packed.design,
            fitted.items,
            counted.pupils,
            counted.members,
            {
                'population': fitted.population,
                'bend': fitted.bend,
                'percentiles': cohorts.percentiles,
                'cuts': [(cut - cohorts.scale_mean) / cohorts.scale_sd for cut in level_cuts.cuts]  -- noqa: RF02
            }
        ) as figures
    from fitted
    inner join {{ ref('sdc_protected_cohorts') }} as counted on fitted.cohort_id = counted.cohort_id
    inner join {{ ref('tidy_packed_cohorts') }} as packed on fitted.cohort_id = packed.cohort_id
    inner join {{ ref('est_trend_cohorts') }} as cohorts on fitted.cohort_id = cohorts.cohort_id
    inner join {{ ref('est_level_cuts') }} as level_cuts on fitted.scale_id = level_cuts.scale_id
)

select
    cohort_id,
    input_key,
    unnest(figures, max_depth := 2)  -- noqa: AL03
from described
