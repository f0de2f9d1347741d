{% macro limit_memory() %}
    {% for row in (run_query('select anchorline_share_memory(settings) from ' ~ this) if execute else []) if row[0] %}
        {% do run_query("set global memory_limit = '" ~ row[0] | int ~ " bytes'") %}
    {% endfor %}
{% endmacro %}
