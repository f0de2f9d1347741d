with effects as (
    select
        subject,
        grade,
        unnest(representativeness, recursive := true)  -- noqa: AL03
    from {{ ref('est_probability_fits') }}
),

adaptive as (
    select distinct cohort_id from {{ ref('est_items_chosen_by_answers') }}
),

judged as (
    select
        cohorts.subject,
        cohorts.grade,
        cohorts.year,
        effects.* exclude (subject, grade, year) replace (
            if(others.is_hidden, null, effects.estimate) as estimate,
            if(others.is_hidden, null, effects.standard_error) as standard_error
        ),
        case
            when cohorts.withheld_because is not null then cohorts.withheld_because
            when protected.hides_anchor_pupils then 'suppressed'
            when effects.pupil_count = 0 and cohorts.cohort_id in (from adaptive) then 'adaptive'
            when effects.pupil_count = 0 then 'no_common_items'
            when effects.estimate is null or others.is_hidden then 'suppressed'
            else {{ regression_status('effects') }}
        end as status
    from {{ ref('est_trend_cohorts') }} as cohorts
    left join effects using (subject, grade, year)
    left join {{ ref('sdc_protected_forms') }} as protected using (cohort_id)
    left join {{ ref('sdc_counted_sets') }} as others
        on cohorts.cohort_id = others.cohort_id and others.kind = 'compared with the anchor pupils'
)

select
    subject,
    grade,
    year,
    if(estimate is not null, other_pupil_count, null) as other_pupil_count,
    {{ regression_columns() }}
from judged
