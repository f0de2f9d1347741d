{# Deletes the stored values that no table names. With `is_checked`, returns whether all the others are sound. #}
{% macro tidy_store(is_checked) %}
    {% set study = graph.nodes['model.anchorline.stg_study'] %}
    {% set columns %}
        select format('select {}.* from "{}"."{}".{}', column_name, database_name, schema_name, table_name)
        from duckdb_columns() semi join duckdb_tables() using (table_oid)
        where (database_name, schema_name) = ({{ anchorline.text_literal(study.database) }}, {{ anchorline.text_literal(study.schema) }})
            and starts_with(data_type, 'STRUCT(stored_')
    {% endset %}
    {% set names = ['select null::varchar as name'] + run_query(columns).columns[0].values() | list %}
    {{ return(run_query(
        'select anchorline_tidy_store(list(distinct name), ' ~ is_checked ~ ') from (' ~ names | join(' union all ') ~ ') where name is not null'
    ).rows[0][0]) }}
{% endmacro %}
