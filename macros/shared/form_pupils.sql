{# A row for each pupil on the given rows of `forms`. Unpacking is the slow part, so choose the forms first. #}
{% macro form_pupils(forms) -%}
    select
        cohort_id,
        (first_position + place)::integer as position,
        pupil.pupil_id,
        form,
        -- Bytes, since finding the nth character of a text means counting from its start.
        decode(scores[place * width + 1:(place + 1) * width]) as scores,
        coalesce(weight, 1) as weight,
        cell_id
    from (
        select
            chosen.cohort_id,
            chosen.form,
            chosen.first_position,
            len(chosen.items) as width,
            encode(packed.forms[chosen.form_number].scores) as scores,
            unnest(range(chosen.pupil_count)) as place,
            unnest(packed.pupils[chosen.first_position + 1:chosen.first_position + chosen.pupil_count]) as pupil,
            unnest(packed.cell_ids[chosen.first_position + 1:chosen.first_position + chosen.pupil_count]) as cell_id,
            unnest(packed.forms[chosen.form_number].weights) as weight
        from {{ ref('scored_cohorts') }} as packed
        inner join {{ forms }} as chosen on packed.cohort_id = chosen.cohort_id
    )
{%- endmacro %}

{# The score that a character of `scores` stands for. Null for an item that is left out. #}
{% macro score_of(symbol) -%}
    case when ascii({{ symbol }}) >= ascii('0') then (ascii({{ symbol }}) - ascii('0'))::tinyint end
{%- endmacro %}
