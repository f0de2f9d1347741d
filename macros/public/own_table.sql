{# Each is a whole select over a long table of responses. docs/dbt-and-sql.md has the arguments and columns. #}

{% macro calibrate(responses) -%}
    {{ anchorline.own_table_figures('calibrate', responses, kwargs) }}
{%- endmacro %}


{% macro percentiles(responses) -%}
    {{ anchorline.own_table_figures('percentiles', responses, kwargs) }}
{%- endmacro %}


{% macro probability_trend(responses) -%}
    {{ anchorline.own_table_figures('probability_trend', responses, kwargs) }}
{%- endmacro %}


{% macro own_table_figures(name, responses, arguments) -%}
    select * from query(anchorline_macro_query(
        '{{ name }}', {{ anchorline.text_literal(responses | string) }}, {{ anchorline.text_literal(tojson(arguments)) }}
    ))
{%- endmacro %}
