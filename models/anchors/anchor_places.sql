with form_items as (
    {{ form_items() }}
)

select
    form_items.cohort_id,
    form_items.packed_key,
    form_items.form,
    form_items.item,
    form_items.place,
    cohorts.subject,
    cohorts.grade,
    cohorts.year,
    cohorts.scale_id,
    items.max_score
from form_items
inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
inner join {{ ref('anchor_items') }} as anchors using (subject, grade, scale_id, item)
inner join {{ ref('items') }} as items using (subject, grade, item)
where list_contains(anchors.years, cohorts.year)
