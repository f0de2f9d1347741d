with scales as (
    select * from {{ pending('scales') }}
),

form_items as (
    select
        cohort_id,
        form,
        unnest(items) as item,
        generate_subscripts(items, 1) as place
    from {{ ref('forms') }}
),

form_anchors as materialized (
    select
        form_items.*,
        cohorts.subject,
        cohorts.grade,
        cohorts.year,
        items.max_score,
        series_settings.anchor_min_items,
        scales.input_key
    from form_items
    inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
    inner join {{ ref('anchor_items') }} using (subject, grade, scale_id, item)
    inner join {{ ref('items') }} as items using (subject, grade, item)
    inner join {{ ref('series_settings') }} as series_settings using (subject, grade)
    inner join scales using (scale_id)
),

anchor_forms as materialized (
    select
        forms.*,
        form_anchors.anchor_min_items,
        list(form_anchors.place) as places
    from {{ ref('forms') }} as forms
    inner join form_anchors using (cohort_id, form)
    group by all
    having count(*) >= form_anchors.anchor_min_items
),

pupils as (
    {{ form_pupils('anchor_forms') }}
),

anchor_pupils as (
    select pupils.*
    from pupils
    inner join anchor_forms using (cohort_id, form)
    where case
        when not regexp_matches(pupils.scores, '[.-]') then true
        else
            len(list_filter(anchor_forms.places, lambda place: pupils.scores[place] >= '0'))  -- noqa: RF02
            >= anchor_forms.anchor_min_items
    end
),

cells as (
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
        anchor_pupils.weight,
        form_anchors.input_key
    from anchor_pupils
    inner join form_anchors using (cohort_id, form)
)

select * from cells
where score is not null
