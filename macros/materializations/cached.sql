{#
    A table that keeps its rows for as long as their `input_key` stands in the model named by `pending()`.
    The table's comment holds a fingerprint of the code that filled it, so any other code starts afresh.
#}
{% materialization cached, adapter='duckdb' %}
    {% set table = this.incorporate(type='table') %}
    {% set keys = ref(config.get('meta')['keys']) %}
    {% set sql_checksums = graph.nodes.values() | selectattr('package_name', 'eq', model.package_name)
        | map(attribute='checksum.checksum') | sort | join %}
    {% set fingerprint_query %}
        select anchorline_code_fingerprint() || '{{ local_md5(sql_checksums) }}', max(comment)
        from duckdb_tables()
        where database_name = current_database()
            and schema_name = '{{ table.schema }}' and table_name = '{{ table.identifier }}'
    {% endset %}
    {% set fingerprint, stored_fingerprint = run_query(fingerprint_query).rows[0].values() %}

    {% call statement('main') %}
        {% if fingerprint == stored_fingerprint and not flags.FULL_REFRESH %}
            delete from {{ table }} where input_key not in (select input_key from {{ keys }});
            insert into {{ table }} by name (
                {{ sql | replace('/* is pending */ true', 'input_key not in (select input_key from ' ~ table ~ ')') }}
            );
        {% else %}
            create or replace table {{ table }} as (
                {{ sql }}
            );
            comment on table {{ table }} is '{{ fingerprint }}';
        {% endif %}
    {% endcall %}
    {% do adapter.commit() %}
    {{ return({'relations': [table]}) }}
{% endmaterialization %}
