with cells as (
    select
        form_anchors.cohort_id,
        form_anchors.subject,
        form_anchors.grade,
        form_anchors.year,
        anchor_pupils.position,
        anchor_pupils.pupil_id,
        form_anchors.item,
        {{ score_of('anchor_pupils.scores[form_anchors.place]') }} as score,
        form_anchors.max_score,
        anchor_pupils.weight
    from {{ ref('anchor_pupils') }} as anchor_pupils
    inner join {{ ref('form_anchors') }} as form_anchors using (cohort_id, form)
)

select * from cells
where score is not null
