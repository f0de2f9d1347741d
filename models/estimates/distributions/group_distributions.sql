with fitted as (
    select * from {{ pending('calibrated_cohorts') }}
),

members as (
    {{ group_members('fitted') }}
),

described as materialized (
    select
        fitted.cohort_id,
        fitted.input_key,
        anchorline_describe_groups(
            packed.forms,
            {{ sampling_design('packed') }},
            fitted.items,
            [{ 'cell_ids': packed.cell_ids }],
            members.members,
            {
                'population': fitted.population,
                'bend': fitted.bend,
                'percentiles': cohorts.percentiles,
                'cuts': [(cut - cohorts.scale_mean) / cohorts.scale_sd for cut in level_cuts.cuts]  -- noqa: RF02
            }
        ) as figures
    from fitted
    inner join members on fitted.cohort_id = members.cohort_id
    inner join {{ ref('packed_cohorts') }} as packed on fitted.cohort_id = packed.cohort_id
    inner join {{ ref('trend_cohorts') }} as cohorts on fitted.cohort_id = cohorts.cohort_id
    inner join {{ ref('level_cuts') }} as level_cuts on fitted.scale_id = level_cuts.scale_id
)

select
    cohort_id,
    input_key,
    unnest(figures, max_depth := 2)  -- noqa: AL03
from described
