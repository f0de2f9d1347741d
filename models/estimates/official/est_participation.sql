with much_smaller_cohorts as (
    select cohort_id
    from {{ ref('cohorts') }}
    where year is not null
    qualify pupil_count < 0.8 * lag(pupil_count) over (partition by subject, grade order by year)
)

select
    *,
    'published' as status,
    cohort_id in (from much_smaller_cohorts) as is_cohort_much_smaller
from {{ ref('sdc_reported_groups') }}
