{# A post-hook of export_files: no file or sheet is left out without a word. #}
{% macro name_files_passed_over(contents) %}
    {% if execute %}
        {% for row in run_query('select unnest(passed_over) as name from ' ~ contents ~ ' order by name') %}
            {% do log('Not read, since it is hidden or not a table of responses: ' ~ row[0], info=true) %}
        {% endfor %}
    {% endif %}
{% endmacro %}
