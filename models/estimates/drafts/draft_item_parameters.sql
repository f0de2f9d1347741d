-- depends_on: {{ ref('result_gate') }}

select
    cohorts.cohort_id,
    cohorts.subject,
    cohorts.grade,
    cohorts.base_year,
    steps.method,
    steps.item,
    cohorts.year as first_year,
    steps.step,
    steps.lowest_score,
    steps.model,
    steps.discrimination,
    steps.difficulty,
    steps.guessing,
    steps.discrimination_error,
    steps.difficulty_error
from {{ linked('steps') }} as steps
inner join {{ ref('cohorts') }} as cohorts on steps.cohort_id = cohorts.cohort_id
