{#
    A row for each failure of the suite expectations/<name>.yml. Each profile is a CTE of the calling model, or else a
    model. Give the calling model the test `gate_passes`.
#}
{% macro gate(name, profiles) -%}
    select unnest(anchorline_gate('{{ name }}', json_object(
        {%- for profile in profiles %}
            {%- set is_cte = model is not defined or modules.re.search('\\b' ~ profile ~ ' as ', model.raw_code) %}
        '{{ profile }}', (
            select to_json(list(profile_row order by profile_row))
            from {{ profile if is_cte else ref(profile) }} as profile_row
        ){{ ',' if not loop.last }}
        {%- endfor %}
    )), recursive := true)
{%- endmacro %}
