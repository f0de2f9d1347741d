{{ per_release() }}

with effects as (
    select
        subject,
        grade,
        unnest(representativeness, recursive := true)  -- noqa: AL03
    from {{ ref('probability_fits') }}
),

adaptive as (
    select distinct cohort_id from {{ ref('items_chosen_by_answers') }}
),

judged as (
    select
        cohorts.subject,
        cohorts.grade,
        cohorts.year,
        effects.* exclude (subject, grade, year),
        case
            when cohorts.withheld_because is not null then cohorts.withheld_because
            when effects.pupil_count = 0 and cohorts.cohort_id in (from adaptive) then 'adaptive'
            when effects.pupil_count = 0 then 'no_common_items'
            when effects.estimate is null then 'suppressed'
            else {{ regression_status('effects') }}
        end as status
    from {{ ref('trend_cohorts') }} as cohorts
    left join effects using (subject, grade, year)
),

present as (
    select
        subject,
        grade,
        year,
        if(estimate is not null, other_pupil_count, null) as other_pupil_count,
        {{ regression_columns() }}
    from judged
)

{{ kept_for_few(
    'anchor_representativeness',
    keys=['subject', 'grade', 'year'],
    together=['subject', 'grade', 'year'],
    is_near=has_hardly_moved('proposed', 'estimate', 'standard_error'),
    counts=['pupil_count', 'other_pupil_count']
) }}
