{% macro own_nodes() %}
    {{ return(graph.nodes.values() | selectattr('package_name', 'eq', 'anchorline') | sort(attribute='unique_id') | list) }}
{% endmacro %}


{# Official tables first, as the workbook and the data dictionary list them. #}
{% macro published_models() %}
    {% set official, others = [], [] %}
    {% for node in anchorline.own_nodes() if node.resource_type == 'model' and node.fqn[1] == 'published' %}
        {% do (official if node.fqn[2] == 'official' else others).append(node) %}
    {% endfor %}
    {{ return(official + others) }}
{% endmacro %}


{% macro describe_table(node) %}
    {% set columns = [] %}
    {% for column in node.columns.values() %}
        {% do columns.append({'name': column.name, 'data_type': column.data_type | lower, 'description': column.description | trim}) %}
    {% endfor %}
    {{ return({
        'name': node.name,
        'description': node.description | trim,
        'columns': columns,
        'dimensions': node.config.meta.get('dimensions', []),
    }) }}
{% endmacro %}


{# `dbt run` leaves out the tests that stop `dbt build` at a gate. #}
{% macro check_gates() %}
    {% for node in anchorline.own_nodes() if node.resource_type == 'model' and node.name.endswith('_gate') %}
        {% do run_query(anchorline.test_gate_passes(node.relation_name)) %}
    {% endfor %}
{% endmacro %}


{% macro copy_to(folder, name, relation, order=none) %}
    {% do run_query(
        'copy (from ' ~ relation ~ (' order by ' ~ order if order else '') ~ ') to '
        ~ anchorline.text_literal(folder ~ '/' ~ name ~ '.parquet')
    ) %}
{% endmacro %}


{# Before a build reads the last release: finishes what a kill left, and ends an embargo that has run out. #}
{% macro settle_releases() %}
    {% if execute and 'model.anchorline.release' in selected_resources %}
        {% do anchorline.run_step('anchorline_settle_releases()') %}
    {% endif %}
{% endmacro %}


{# Calls a UDF that returns what it did, or what went wrong. #}
{% macro run_step(call) %}
    {% set message, has_failed = run_query(
        'with step as materialized (select ' ~ call ~ ' as outcome) select unnest(outcome) from step'
    ).rows[0].values() %}
    {% if has_failed %}
        {% do exceptions.raise_database_error(message) %}
    {% elif message %}
        {% do log(message, info=true) %}
    {% endif %}
{% endmacro %}


{% macro text_literal(text) %}
    {{ return("'" ~ text | replace("'", "''") ~ "'") }}
{% endmacro %}
