{#
    Publishes every table under models/published, if `release_plan` says that a release is due.
    dbt copies each to Parquet, and Python makes the other formats from those files.
#}
{% materialization release, adapter='duckdb' %}
    {% set release_id, is_due = run_query('select release_id, is_due from ' ~ ref('release_plan')).rows[0].values() %}
    {% do anchorline.check_gates() %}
    {% if is_due %}
        {% set staging = run_query('select anchorline_open_staging()').rows[0][0] %}
        {% set tables = [] %}
        {% for node in anchorline.published_models() %}
            {% set table = anchorline.describe_table(node) %}
            {% do tables.append(table) %}
            {% do run_query(
                'copy (from ' ~ node.relation_name ~ ' order by ' ~ (table.dimensions | join(', ') or 'all') ~ ') to '
                ~ anchorline.text_literal(staging ~ '/' ~ node.name ~ '.parquet')
            ) %}
        {% endfor %}
        {% do anchorline.run_step("anchorline_publish('" ~ release_id ~ "', " ~ anchorline.text_literal(tojson(tables)) ~ ")") %}
    {% endif %}
    {% do anchorline.run_step('anchorline_deliver()') %}

    {% set table = this.incorporate(type='table') %}
    {% call statement('main') %}
        create or replace table {{ table }} as (
            {{ sql }}
        )
    {% endcall %}
    {% for row in run_query('select notice from ' ~ table) %}
        {% do log(row[0], info=true) %}
    {% endfor %}
    {% do adapter.commit() %}
    {{ return({'relations': [table]}) }}
{% endmaterialization %}
