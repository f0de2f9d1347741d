{# A published table as the last release has it, in today's columns. It is empty before the first release. #}
{% macro released(table, former_columns=[]) -%}
    {{ anchorline.saved(table, 'released_file', former_columns) if execute is true else table }}
{%- endmacro %}


{# A table of models/ledger as all releases so far have left it. #}
{% macro remembered(table) -%}
    {{ anchorline.saved(table, 'ledger_file') if execute is true else table }}
{%- endmacro %}


{# The same for a table with entries for each pupil, which are then in the store. #}
{% macro recalled(table) -%}
    (select unnest(ledger.{{ table }}, max_depth := 2) from {{ ref('adm_ledger') }})
{%- endmacro %}


{% macro saved(table, finder, former_columns=[]) -%}
    {%- set file = run_query('select anchorline_' ~ finder ~ "('" ~ table ~ "')").rows[0][0] -%}
    {%- set columns = graph.nodes['model.anchorline.' ~ table].columns.values() | list + former_columns -%}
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
{%- endmacro %}
