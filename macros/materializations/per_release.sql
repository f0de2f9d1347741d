{#
    A table that is built once for each release, so that a build with nothing new leaves it alone.
    Its comment holds the `work_key` of the `release_plan` that it was built for.
#}
{% materialization per_release, adapter='duckdb' %}
    {% set table = this.incorporate(type='table') %}
    {% set work_key, stored_key = run_query(
        'select work_key, ' ~ anchorline.comment_of(table) ~ ' from ' ~ ref('release_plan')
    ).rows[0].values() %}

    {% call statement('main') %}
        {% if work_key == stored_key %}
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
