{% macro own_models() %}
    {% set models = graph.nodes.values() | selectattr('resource_type', 'eq', 'model') %}
    {{ return(models | selectattr('package_name', 'eq', 'anchorline') | sort(attribute='name') | list) }}
{% endmacro %}


{# None if it has not been built. #}
{% macro relation_of(node) %}
    {{ return(adapter.get_relation(node.database, node.schema, node.alias)) }}
{% endmacro %}


{% macro refuse(reason) %}
    {% do exceptions.raise_database_error('Refused:\n- ' ~ reason ~ '\nNothing was published.') %}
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
