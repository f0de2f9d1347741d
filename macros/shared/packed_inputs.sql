{# One call of anchorline_pack_cohort for each of `inputs`, which are rows of stg_cohort_inputs. #}
{% macro packed_inputs(inputs, waiting='null') -%}
    with packed as materialized (
        select
            cohort_id,
            input_key,
            anchorline_pack_cohort(
                study.settings, struct_pack(subject, grade, occasion := coalesce(occasion, '')), parts, symbols, registers,
                {{ waiting }}, study.is_table_macro
            ) as cohort
        from {{ inputs }} as new_inputs
        cross join {{ ref('stg_study') }} as study
    )

    select cohort_id, input_key, unnest(cohort) from packed
{%- endmacro %}
