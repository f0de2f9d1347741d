with calibrated as {{ pending('est_calibrated_cohorts') }},

requested as (
    select
        calibrated.*,
        cohorts.pupil_count,
        settings.scale_mean,
        settings.scale_sd,
        settings.plausible_values as value_count
    from calibrated
    inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
    inner join {{ ref('adm_series') }} as settings using (subject, grade)
    where settings.plausible_values > 0
),

members as (
    select
        cohort_id,
        list(struct_pack(cells.group_type, cells.group_value, cells.cell_id)) as members
    from {{ ref('tidy_group_cells') }} as cells
    semi join requested using (cohort_id)
    group by cohort_id
),

drawn as materialized (
    select
        requested.*,
        packed.packed_key,
        anchorline_sampling_design(packed.design)[1] as design,
        anchorline_plausible_values(
            packed.forms,
            requested.items,
            requested.population,
            packed.cell_ids,
            members.members,
            requested.value_count,
            md5_number_lower(cohort_id)
        ) as thetas
    from requested
    inner join members using (cohort_id)
    inner join {{ ref('tidy_packed_cohorts') }} as packed using (cohort_id)
)

select
    cohort_id,
    input_key,
    packed_key,
    pupil_count,
    value_count,
    design,
    [scale_mean + scale_sd * theta for theta in thetas] as points
from drawn
