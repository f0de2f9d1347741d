{#
    A row for each pupil on the given rows of `forms`. Unpacking is the slow part, so choose the forms first.
    Views join on `packed_key`, or a run that stopped halfway would show a new pupil with an old one's scores.
#}
{% macro form_pupils(forms) -%}
    select
        chosen.cohort_id,
        chosen.packed_key,
        unnest(range(chosen.first_position, chosen.first_position + chosen.pupil_count))::integer as position,
        unnest(packed.pupils[chosen.first_position + 1:chosen.first_position + chosen.pupil_count]).pupil_id as pupil_id,
        chosen.form,
        -- One pass over the form's text. A substring for each pupil would read it from the start each time.
        unnest(regexp_extract_all(packed.forms[chosen.form_number].scores, repeat('.', chosen.width))) as scores,
        unnest(regexp_extract_all(packed.forms[chosen.form_number].places, repeat('.', chosen.width))) as places,
        coalesce(unnest(packed.forms[chosen.form_number].weights), 1) as weight,
        unnest(packed.cell_ids[chosen.first_position + 1:chosen.first_position + chosen.pupil_count]) as cell_id
    from {{ ref('adm_scored_cohorts') }} as packed
    inner join {{ forms }} as chosen on packed.cohort_id = chosen.cohort_id and packed.input_key = chosen.packed_key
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
