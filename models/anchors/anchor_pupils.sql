with scales as (
    select * from {{ pending('tidy_scales') }}
),

anchor_forms as materialized (
    select
        forms.*,
        scales.input_key as scale_key,
        series_settings.anchor_min_items,
        list(form_anchors.place) as anchor_places
    from {{ ref('forms') }} as forms
    inner join {{ ref('anchor_places') }} as form_anchors using (cohort_id, form)
    inner join scales on form_anchors.scale_id = scales.scale_id
    inner join {{ ref('adm_series') }} as series_settings
        on form_anchors.subject = series_settings.subject and form_anchors.grade = series_settings.grade
    group by all
    having count(*) >= series_settings.anchor_min_items
),

pupils as materialized (
    {{ form_pupils('anchor_forms') }}
),

adaptive_cells as (
    {{ pupil_cells('(select cohort_id, form, position, scores, places from pupils where places is not null)') }}
),

adaptive_counts as (
    select
        cohort_id,
        adaptive_cells.position,
        count(adaptive_cells.score) as anchor_count
    from adaptive_cells
    inner join {{ ref('anchor_places') }} using (cohort_id, form, place)
    group by all
)

select
    pupils.cohort_id,
    pupils.packed_key,
    pupils.position,
    pupils.pupil_id,
    pupils.form,
    pupils.scores,
    pupils.places,
    pupils.weight,
    anchor_forms.scale_key as input_key
from pupils
inner join anchor_forms using (cohort_id, form)
left join adaptive_counts using (cohort_id, position)
where case
    when anchor_forms.is_adaptive then adaptive_counts.anchor_count >= anchor_forms.anchor_min_items
    when not regexp_matches(pupils.scores, '[.-]') then true
    else
        len(list_filter(anchor_forms.anchor_places, lambda place: pupils.scores[place] >= '0'))  -- noqa: RF02
        >= anchor_forms.anchor_min_items
end
