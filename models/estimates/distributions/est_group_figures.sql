{% set loadings = ('figures.shift_loading', 'figures.stretch_loading') %}

with variances as (
    select
        figures.cohort_id,
        figures.group_type,
        figures.group_value,
        figures.figure,
        figures.rank,
        figures.degrees_of_freedom as sampling_df,
        errors.degrees_of_freedom as linking_df,
        if(figures.figure = 'level', 1, cohorts.scale_sd) as unit,
        if(figures.figure = 'level', 0, cohorts.scale_mean) + unit * figures.value as estimate,
        cohorts.scale_sd * figures.sd as sd,
        if(fitted.sets_scale, figures.base_variance, figures.variance) as sampling_variance,
        if(fitted.sets_scale, 0, {{ scale_covariance('errors.of_to', loadings, loadings) }}) as linking_variance
    from {{ ref('est_group_distributions') }} as figures
    inner join {{ ref('est_calibrated_cohorts') }} as fitted on figures.cohort_id = fitted.cohort_id
    inner join {{ ref('est_trend_cohorts') }} as cohorts on figures.cohort_id = cohorts.cohort_id
    inner join {{ linked('errors') }} as errors
        on figures.cohort_id = errors.from_cohort_id and figures.cohort_id = errors.to_cohort_id
),

standard_errors as (
    select
        *,
        unit * sqrt(sampling_variance + greatest(linking_variance, 0)) as standard_error,
        {{ combined_degrees_of_freedom([('sampling_variance', 'sampling_df'), ('linking_variance', 'linking_df')]) }}
            as degrees_of_freedom
    from variances
)

select
    cohort_id,
    group_type,
    group_value,
    figure,
    rank,
    estimate,
    sd,
    standard_error,
    unit * sqrt(sampling_variance) as sampling_error,
    unit * sqrt(greatest(linking_variance, 0)) as linking_error,
    {{ margin('standard_error', 'degrees_of_freedom') }} as margin
from standard_errors
