with effects as (
    select
        subject,
        grade,
        unnest(trend, recursive := true)  -- noqa: AL03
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
        cohorts.base_year,
        effects.* exclude (subject, grade, year),
        case
            when cohorts.withheld_because is not null then cohorts.withheld_because
            when protected.hides_anchor_pupils then 'suppressed'
            when effects.pupil_count = 0 and cohorts.cohort_id in (from adaptive) then 'adaptive'
            when effects.pupil_count = 0 then 'no_anchor_pupils'
            when effects.pupil_count < cohorts.min_group_size then 'suppressed'
            when effects.estimate is null then 'no_common_anchors'
            when effects.reference_year = cohorts.year then 'reference'
            else {{ regression_status('effects') }}
        end as status
    from {{ ref('est_trend_cohorts') }} as cohorts
    left join {{ ref('sdc_protected_forms') }} as protected using (cohort_id)
    left join effects using (subject, grade, year)
)

select
    subject,
    grade,
    year,
    base_year,
    reference_year,
    {{ regression_columns() }}
from judged
