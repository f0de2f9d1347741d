with calibrated as {{ pending('est_calibrated_cohorts') }},

summarised as materialized (
    select
        cohort_id,
        calibrated.input_key,
        anchorline_score_summaries(
            pupils.scores,
            packed.forms,
            counted.pupils,
            counted.members,
            { 'mean': cohorts.scale_mean, 'sd': cohorts.scale_sd },
            cohorts.percentiles,
            level_cuts.cuts
        ) as groups
    from calibrated
    inner join {{ ref('est_level_cuts') }} as level_cuts using (scale_id)
    inner join {{ ref('sdc_protected_cohorts') }} as counted using (cohort_id)
    inner join {{ ref('est_trend_cohorts') }} as cohorts using (cohort_id)
    inner join {{ ref('tidy_packed_cohorts') }} as packed using (cohort_id)
    inner join {{ ref('est_packed_pupil_scores') }} as pupils using (cohort_id)
)

select
    cohort_id,
    input_key,
    unnest(groups, max_depth := 2)  -- noqa: AL03
from summarised
