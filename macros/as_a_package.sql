{# The table that the var `anchorline_responses` names is read like any export, from a Parquet copy in work/. #}
{% macro copy_response_table() %}
    {% set responses = var('anchorline_responses', '') %}
    {% if responses and execute %}
        {% set columns = run_query('describe from ' ~ responses).rows | map('first') | list %}
        {% set place_query %}
            select anchorline_place_for_table_copy(md5(concat_ws(
                ' ', {{ anchorline.text_literal(tojson(columns)) }}, count(*), sum(hash(hash(anchorline_row)))
            )))
            from {{ responses }} as anchorline_row
        {% endset %}
        {% set place = run_query(place_query).rows[0][0] %}
        {% if place %}
            copy (from {{ responses }}) to {{ anchorline.text_literal(place) }} (format parquet, use_tmp_file true)
        {% endif %}
    {% endif %}
{% endmacro %}


{# By default dbt lets a model of the root project stand in for a package's of the same name, without a word. #}
{% macro refuse_replaced_models() %}
    {% if execute %}
        {% for node in anchorline.own_nodes() if node.name != 'export_listing' %}
            {% for parent in node.depends_on.nodes if parent.split('.')[1] != 'anchorline' %}
                {% do exceptions.raise_compiler_error(
                    parent ~ " has the name of one of Anchorline's models, and dbt would use it in its place. "
                    ~ "Set `require_ref_searches_node_package_before_root: true` under `flags` in dbt_project.yml."
                ) %}
            {% endfor %}
        {% endfor %}
    {% endif %}
{% endmacro %}
