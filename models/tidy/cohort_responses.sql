with cells as (
    {{ pupil_cells(ref('tidy_cohort_pupils')) }}
),

form_items as (
    {{ form_items() }}
)

select
    cohorts.cohort_id,
    cohorts.subject,
    cohorts.grade,
    cohorts.year,
    cells.position,
    cells.pupil_id,
    items.item,
    cells.score,
    items.max_score,
    cells.weight
from form_items
inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
inner join {{ ref('items') }} as items using (subject, grade, item)
inner join cells using (cohort_id, form, place)
where cells.score is not null
