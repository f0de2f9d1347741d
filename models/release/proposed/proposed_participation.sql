-- noqa: disable=AM04
with much_smaller_cohorts as (
    select cohort_id
    from {{ ref('cohorts') }}
    where year is not null
    qualify pupil_count < 0.8 * lag(pupil_count) over (partition by subject, grade order by year)
)

select
    -- `reported_groups` holds a kept group's released count already.
    * replace (if(treatment = 'kept', 'published', treatment) as treatment),
    treatment = 'kept' as is_kept,
    cohort_id in (from much_smaller_cohorts) as is_cohort_much_smaller
from {{ ref('reported_groups') }}
