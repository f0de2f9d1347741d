{# A published table as the last release has it, in today's columns. It is empty before the first release. #}
{% macro released(table) -%}
    {%- if execute is true -%}
        {%- set file = run_query("select anchorline_released_file('" ~ table ~ "')").rows[0][0] -%}
        {%- set columns = graph.nodes['model.anchorline.' ~ table].columns.values() -%}
        (
            select {{ columns | map(attribute='name') | join(', ') }}
            from (
                select {% for column in columns %}null::{{ column.data_type }} as {{ column.name }}, {% endfor %}
                where false
                {% if file -%}
                    union all by name
                    from read_parquet({{ anchorline.text_literal(file) }}, hive_partitioning = false)
                {%- endif %}
            )
        )
    {%- else -%}
        {{ table }}
    {%- endif -%}
{%- endmacro %}
