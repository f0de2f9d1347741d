{# A post-hook of stg_export_files: no file, sheet or row is left out without a word. #}
{% macro name_files_passed_over(contents, side_files) %}
    {% if execute %}
        {% set names %}
            select unnest(passed_over) as name from {{ contents }}
            union all
            select unnest(passed_over) as name from {{ side_files }}
            order by name
        {% endset %}
        {% for row in run_query(names) %}
            {% do log('Not read: ' ~ row[0], info=true) %}
        {% endfor %}
    {% endif %}
{% endmacro %}
