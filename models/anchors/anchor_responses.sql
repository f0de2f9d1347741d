with cells as (
    {{ pupil_cells(ref('anchor_pupils')) }}
)

select
    form_anchors.cohort_id,
    form_anchors.subject,
    form_anchors.grade,
    form_anchors.year,
    cells.position,
    cells.pupil_id,
    form_anchors.item,
    cells.score,
    form_anchors.max_score,
    cells.weight
from cells
inner join {{ ref('anchor_places') }} as form_anchors using (cohort_id, packed_key, form, place)
where cells.score is not null
