with fitted as (
    select * from {{ pending('calibrated_cohorts') }}
),

members as (
    select
        cells.cohort_id,
        list({'group_type': cells.group_type, 'group_value': cells.group_value, 'cell_id': cells.cell_id}) as members
    from {{ ref('group_cells') }} as cells
    where cells.cohort_id in (select fitted.cohort_id from fitted)
    group by cells.cohort_id
),

described as materialized (
    select
        fitted.cohort_id,
        fitted.input_key,
        anchorline_describe_groups(
            packed.forms,
            {{ sampling_design('packed') }},
            fitted.items,
            [{'cell_ids': packed.cell_ids}],
            members.members,
            {
                'mean': fitted.mean,
                'sd': fitted.sd,
                'percentiles': cohorts.percentiles,
                'cuts': [(cut - cohorts.scale_mean) / cohorts.scale_sd for cut in level_cuts.cuts]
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
    unnest(figures, max_depth := 2)
from described
