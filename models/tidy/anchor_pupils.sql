with scales as (
    select * from {{ pending('scales') }}
),

anchor_forms as materialized (
    select
        forms.*,
        scales.input_key as scale_key,
        series_settings.anchor_min_items,
        list(form_anchors.place) as places
    from {{ ref('forms') }} as forms
    inner join {{ ref('form_anchors') }} as form_anchors using (cohort_id, form)
    inner join scales on form_anchors.scale_id = scales.scale_id
    inner join {{ ref('series_settings') }} as series_settings
        on form_anchors.subject = series_settings.subject and form_anchors.grade = series_settings.grade
    group by all
    having count(*) >= series_settings.anchor_min_items
),

pupils as (
    {{ form_pupils('anchor_forms') }}
)

select
    pupils.cohort_id,
    pupils.position,
    pupils.pupil_id,
    pupils.form,
    pupils.scores,
    pupils.weight,
    anchor_forms.scale_key as input_key
from pupils
inner join anchor_forms using (cohort_id, form)
where case
    when not regexp_matches(pupils.scores, '[.-]') then true
    else
        len(list_filter(anchor_forms.places, lambda place: pupils.scores[place] >= '0'))  -- noqa: RF02
        >= anchor_forms.anchor_min_items
end
