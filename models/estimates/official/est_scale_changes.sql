{% set then, now = (1, 'earlier.theta'), (1, 'later.theta') %}

with pairs as (
    select
        later.subject,
        later.grade,
        earlier.year as from_year,
        later.year as to_year,
        later.base_year,
        -- A change and one of its two means give the other mean.
        earlier.is_hidden or later.is_hidden as is_hidden,
        earlier.is_provisional or later.is_provisional as is_provisional,
        later.group_type,
        later.group_value,
        later.pupil_count,
        later.scale_sd,
        case
            when earlier.scale_id is null then 'unlinked'
            when earlier.scale_id <> later.scale_id then 'different_scales'
            else later.status_without_estimate
        end as status_without_estimate,
        if(earlier.scale_id = later.scale_id, later.scale_sd * (later.theta - earlier.theta), null) as estimate,
        earlier.variance as earlier_variance,
        earlier.degrees_of_freedom as earlier_df,
        later.variance as later_variance,
        later.degrees_of_freedom as later_df,
        -- What the two years' scales get wrong together cancels.
        {{ scale_covariance('errors.of_from', then, then) }}
        + {{ scale_covariance('errors.of_to', now, now) }}
        - 2 * {{ scale_covariance('errors.of_both', then, now) }} as linking_variance,
        errors.degrees_of_freedom as linking_df
    from {{ ref('est_group_means') }} as earlier
    inner join {{ ref('est_group_means') }} as later
        on
            earlier.subject = later.subject and earlier.grade = later.grade and earlier.year < later.year
            and earlier.group_type = later.group_type and earlier.group_value = later.group_value
    left join {{ linked('errors') }} as errors
        on earlier.cohort_id = errors.from_cohort_id and later.cohort_id = errors.to_cohort_id
),

standard_errors as (
    select
        *,
        scale_sd * sqrt(earlier_variance + later_variance + linking_variance) as standard_error,
        {{ combined_degrees_of_freedom([
            ('earlier_variance', 'earlier_df'), ('later_variance', 'later_df'), ('linking_variance', 'linking_df')
        ]) }} as degrees_of_freedom
    from pairs
),

changes as (
    select
        *,
        {{ margin('standard_error', 'degrees_of_freedom') }} as margin
    from standard_errors
)

select
    changes.subject,
    changes.grade,
    changes.from_year,
    changes.to_year,
    changes.base_year,
    changes.is_hidden,
    changes.is_provisional,
    changes.group_type,
    changes.group_value,
    {{ estimate_columns('changes', 'changes') }},
    changes.degrees_of_freedom,
    anchorline_t_p_value(changes.estimate / changes.standard_error, changes.degrees_of_freedom) as p_value
from changes
