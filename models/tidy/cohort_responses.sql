with cohort_pupils as (
    select * from {{ ref('cohort_pupils') }}
),

form_items as (
    {{ form_items() }}
),

cells as (
    select
        cohorts.cohort_id,
        cohorts.subject,
        cohorts.grade,
        cohorts.year,
        cohort_pupils.position,
        cohort_pupils.pupil_id,
        items.item,
        {{ score_of('cohort_pupils.scores[form_items.place]') }} as score,
        items.max_score,
        cohort_pupils.weight
    from form_items
    inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
    inner join {{ ref('items') }} as items using (subject, grade, item)
    inner join cohort_pupils using (cohort_id, form)
)

select * from cells
where score is not null
