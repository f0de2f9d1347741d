{#
    A row for each pupil of these `cohorts`, from their stored `column`. Views need the copy, since they are read without
    the plugin.
#}
{% macro stored_pupils(cohorts, column, finder) -%}
    -- A few at a time, so that a vector of rows is worth a call and still fits in memory.
    with batches as (
        select input_key, {{ column }}, range(first, least(first + 16, pupil_count))::integer[] as positions
        from (select input_key, {{ column }}, pupil_count, unnest(range(0, pupil_count, 16)) as first from {{ cohorts }})
    )

    select input_key, unnest(positions) as position, unnest(pupils, max_depth := 2)
    from (select input_key, positions, anchorline_{{ finder }}({{ column }}, positions) as pupils from batches)
{%- endmacro %}

{#
    A row for each pupil on the given rows of `forms`.
    Views join on `packed_key`, or a run that stopped halfway would show a new pupil with an old one's scores.
#}
{% macro form_pupils(forms) -%}
    select
        chosen.cohort_id, chosen.packed_key, own.position, own.pupil_id, chosen.form, own.scores, own.places, own.weight,
        own.cell_id
    from {{ ref('tidy_pupils') }} as own
    inner join {{ forms }} as chosen on own.input_key = chosen.packed_key and own.form_number = chosen.form_number
{%- endmacro %}

{# A row for each item of each form, with its place among the form's items. #}
{% macro form_items() -%}
    select
        cohort_id,
        packed_key,
        form,
        unnest(items) as item,
        generate_subscripts(items, 1) as place
    from {{ ref('forms') }}
{%- endmacro %}

{# A row for each score of these rows of `form_pupils`, with the `place` of its item. Items left out have a null score. #}
{% macro pupil_cells(pupils) -%}
    select
        * exclude (scores, places, slot),
        coalesce(unicode(places[slot]) - 255, slot) as place,
        {{ score_of('scores[slot]') }} as score
    from (select *, unnest(range(1, len(scores) + 1)) as slot from {{ pupils }})
{%- endmacro %}

{# The score that a character of `scores` stands for. Null for an item that is left out. #}
{% macro score_of(symbol) -%}
    case when ascii({{ symbol }}) >= ascii('0') then (ascii({{ symbol }}) - ascii('0'))::tinyint end
{%- endmacro %}
