{# As the build meets them, since a refusal may follow from that. #}
{% macro name_what_is_not_read() %}
    {% for row in (run_query('from ' ~ this ~ ' order by name') if execute else []) %}
        {% do log('Not read: ' ~ row[0], info=true) %}
    {% endfor %}
{% endmacro %}
