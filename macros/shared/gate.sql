{#
    A row for each failure of the suite expectations/<name>.yml. A profile is a CTE of the calling model, or a model
    if its name starts with `qa_`. Give the calling model the test `gate_passes`.
#}
{% macro gate(name, profiles) -%}
    select unnest(anchorline_gate('{{ name }}', json_object(
        {%- for profile in profiles %}
        '{{ profile }}', (
            select to_json(list(profile_row order by profile_row))
            from {{ ref(profile) if profile.startswith('qa_') else profile }} as profile_row
        ){{ ',' if not loop.last }}
        {%- endfor %}
    ), if(is_table_macro, null, folder)), recursive := true)
    from {{ ref('stg_study') }}
{%- endmacro %}
