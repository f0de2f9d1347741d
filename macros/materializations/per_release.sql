{#
    A table that is built once for each release, so that a build with nothing new leaves it alone.
    Its comment holds the `work_key` of the `release_plan` that it was built for.
#}
{% materialization per_release, adapter='duckdb' %}
    {% set table = this.incorporate(type='table') %}
    {% set key_query %}
        select (select work_key from {{ ref('release_plan') }}), max(comment)
        from duckdb_tables()
        where database_name = '{{ table.database }}'
            and schema_name = '{{ table.schema }}' and table_name = '{{ table.identifier }}'
    {% endset %}
    {% set work_key, stored_key = run_query(key_query).rows[0].values() %}

    {% call statement('main') %}
        {% if work_key == stored_key and not flags.FULL_REFRESH %}
            select 'unchanged'
        {% else %}
            drop table if exists {{ table }};
            {{ create_table_as(false, table, sql) }}
            comment on table {{ table }} is '{{ work_key }}';
        {% endif %}
    {% endcall %}
    {% do adapter.commit() %}
    {{ return({'relations': [table]}) }}
{% endmaterialization %}
