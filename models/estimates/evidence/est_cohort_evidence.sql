with fitted as {{ pending('est_calibrated_cohorts') }},

group_lists as (
    select
        cohort_id,
        list(struct_pack(group_type, group_value, groups.is_hidden, means.linear_tilt, means.square_tilt)) as groups
    from {{ ref('sdc_reported_groups') }} as groups
    inner join {{ ref('est_group_distributions') }} as means using (cohort_id, group_type, group_value)
    semi join fitted using (cohort_id)
    where means.figure = 'mean'
    group by cohort_id
)

select
    cohort_id,
    fitted.input_key,
    anchorline_weigh_evidence(
        packed.forms,
        packed.design,
        fitted.items,
        scored.scores,
        counted.pupils,
        counted.members,
        group_lists.groups,
        {
            'population': fitted.population,
            'cuts': [(cut - cohorts.scale_mean) / cohorts.scale_sd for cut in level_cuts.cuts],  -- noqa: RF02
            'minimum': cohorts.min_group_size
        }
    ) as evidence
from fitted
inner join {{ ref('est_level_cuts') }} as level_cuts using (scale_id)
inner join group_lists using (cohort_id)
inner join {{ ref('est_trend_cohorts') }} as cohorts using (cohort_id)
inner join {{ ref('sdc_protected_cohorts') }} as counted using (cohort_id)
inner join {{ ref('est_packed_pupil_scores') }} as scored using (cohort_id)
inner join {{ ref('tidy_packed_cohorts') }} as packed using (cohort_id)
where cohorts.withheld_because is null
