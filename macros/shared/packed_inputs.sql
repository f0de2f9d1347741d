{# One call of anchorline_pack_cohort for each of `inputs`, which are rows of stg_cohort_inputs. #}
{% macro packed_inputs(inputs, waiting='null') -%}
    with new_cohorts as materialized (
        select new_inputs.*, study.settings, study.is_table_macro
        from {{ inputs }} as new_inputs
        cross join {{ ref('stg_study') }} as study
    ),

    -- In batches, since a UDF's results are held in several copies until its call returns.
    packed as (
        {% for batch in range(8) %}
            select
                cohort_id,
                input_key,
                anchorline_pack_cohort(
                    settings, struct_pack(subject, grade, occasion := coalesce(occasion, '')), parts, symbols, registers,
                    {{ waiting }}, is_table_macro
                ) as cohort
            from new_cohorts
            where hash(cohort_id) % 8 = {{ batch }}
            {{ 'union all' if not loop.last }}
        {% endfor %}
    )

    select cohort_id, input_key, unnest(cohort) from packed
{%- endmacro %}
