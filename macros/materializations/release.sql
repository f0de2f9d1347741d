{#
    Writes the draft, unless it stands already, and releases it if that is automatic.
    dbt copies each table to Parquet, and Python makes the other formats from those files.
#}
{% materialization release, adapter='duckdb' %}
    {% do anchorline.check_gates() %}
    {% set table = this.incorporate(type='table') %}
    {% call statement('main') %}
        create or replace table {{ table }} as (
            {{ sql }}
        )
    {% endcall %}

    {% set draft = '(select to_json(draft) from ' ~ table ~ ' as draft)' %}
    {% set folder = run_query('select anchorline_open_draft(' ~ draft ~ ')').rows[0][0] %}
    {% set tables = [] %}
    {% if folder %}
        {% for node in anchorline.published_models() %}
            {% do tables.append(anchorline.describe_table(node)) %}
            {% do anchorline.copy_to(folder, node.name, node.relation_name, tables[-1].dimensions | join(', ') or 'all') %}
        {% endfor %}
        {% for node in anchorline.own_nodes() if node.resource_type == 'model' and node.fqn[1] == 'ledger' %}
            {% do anchorline.copy_to(folder ~ '/ledger', node.name, node.relation_name) %}
        {% endfor %}
        {% do anchorline.copy_to(folder, 'changes', ref('changes'), 'rank') %}
        {% do anchorline.copy_to(folder, 'notices', ref('build_notices'), 'all') %}
    {% endif %}
    {% do anchorline.run_step('anchorline_finish_build(' ~ draft ~ ', ' ~ anchorline.text_literal(tojson(tables)) ~ ')') %}
    {% do adapter.commit() %}
    {{ return({'relations': [table]}) }}
{% endmaterialization %}
