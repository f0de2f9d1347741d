{#
    The post-hook of `release`. Writes the draft, unless it stands already, and releases it if that is automatic.
    dbt copies each table to Parquet, and Python makes the other formats from those files.
#}
{% macro write_draft() %}
    {% if execute and not flags.EMPTY %}
        {% set models = anchorline.own_models() %}
        {# `dbt run` leaves out the tests that stop `dbt build` at a gate. #}
        {% for node in models if node.name.endswith('_gate') %}
            {% do run_query(anchorline.test_gate_passes(node.relation_name)) %}
        {% endfor %}

        {% set draft = '(select to_json(draft) from ' ~ this ~ ' as draft)' %}
        {% set folder = run_query('select anchorline_open_draft(' ~ draft ~ ')').rows[0][0] %}
        {% set tables = [] %}
        {% if folder %}
            {% set published = models | selectattr('fqn.1', 'eq', 'published') | list %}
            {% do anchorline.check_tables(published) %}
            {# Official tables first, as the workbook and the data dictionary list them. #}
            {% for node in published | selectattr('fqn.2', 'eq', 'official') | list + published | rejectattr('fqn.2', 'eq', 'official') | list %}
                {% set joined = anchorline.dimensions_of(node, published) %}
                {% do tables.append(anchorline.describe_table(node, joined)) %}
                {% do anchorline.copy_to(folder, node.name, anchorline.with_ids(node, joined), tables[-1].dimensions | join(', ') or 'all') %}
            {% endfor %}
            {% for node in models | selectattr('fqn.1', 'eq', 'ledger') %}
                {% do anchorline.copy_to(folder ~ '/ledger', node.name, node.relation_name) %}
                {% do run_query('select anchorline_fill_parquet(' ~ anchorline.text_literal(folder ~ '/ledger/' ~ node.name ~ '.parquet') ~ ')') %}
            {% endfor %}
            {% do anchorline.copy_to(folder, 'changes', ref('rev_changes'), 'rank') %}
            {% do anchorline.copy_to(folder, 'notices', ref('rev_notices'), 'all') %}
            {% do anchorline.copy_to(folder, 'item_curves', ref('rev_item_curves'), 'all') %}
            {% do anchorline.copy_to(folder, 'item_options', ref('rev_item_options') ~ ' select * exclude (input_key)', 'all') %}
        {% endif %}
        {% do anchorline.tidy_store(is_checked=false) %}
        {% do anchorline.run_step('anchorline_finish_build(' ~ draft ~ ', ' ~ anchorline.text_literal(tojson(tables)) ~ ')') %}
    {% endif %}
{% endmacro %}


{# For `anchorline check`, which cannot open another project's database. #}
{% macro save_notices() %}
    {% for study in (run_query('select folder from ' ~ ref('stg_study')) if execute else []) %}
        {% do anchorline.copy_to(study[0] ~ '/work', 'notices', this, 'all') %}
    {% endfor %}
{% endmacro %}


{# The dimension tables whose ids a cube gets. #}
{% macro dimensions_of(node, published) %}
    {% set found = [] %}
    {% for other in published if node.config.meta.get('is_cube') and other.config.meta.get('id') %}
        {% do found.append(other) if other.config.meta.key | reject('in', node.columns) | list == [] %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{% macro with_ids(node, dimensions) -%}
    (
        select own.* {%- for other in dimensions %}, {{ other.config.meta.id }}{% endfor %}
        from {{ node.relation_name }} as own
        {%- for other in dimensions %}
            left join {{ other.relation_name }} using ({{ other.config.meta.key | join(', ') }})
        {%- endfor %}
    )
{%- endmacro %}


{% macro describe_table(node, dimensions) %}
    {% set meta, described, columns, references = node.config.meta, node.columns.values() | list, [], {} %}
    {% for other in dimensions %}
        {% do described.append(other.columns[other.config.meta.id]) %}
        {% do references.update({other.config.meta.id: other.name}) %}
    {% endfor %}
    {% for column in described %}
        {% do columns.append({'name': column.name, 'data_type': column.data_type | lower, 'description': column.description | trim}) %}
    {% endfor %}
    {{ return({
        'name': node.name,
        'description': node.description | trim,
        'columns': columns,
        'dimensions': meta.key if meta.get('is_cube') else [],
        'key': meta.key,
        'references': references,
        'title': meta.get('title'),
        'unit': meta.get('unit'),
    }) }}
{% endmacro %}


{% macro copy_to(folder, name, relation, order=none) %}
    {% do run_query(
        'copy (from ' ~ relation ~ (' order by ' ~ order if order else '') ~ ') to '
        ~ anchorline.text_literal(folder ~ '/' ~ name ~ '.parquet')
    ) %}
{% endmacro %}
