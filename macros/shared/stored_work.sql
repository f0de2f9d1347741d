{# What a `cached` or `per_release` table was built for; nothing, when there is no table or all must be rebuilt. #}
{% macro comment_of(table) -%}
    (
        select max(comment) from duckdb_tables()
        where database_name = '{{ table.database }}' and schema_name = '{{ table.schema }}'
            and table_name = '{{ table.identifier }}' and {{ not flags.FULL_REFRESH }}
    )
{%- endmacro %}


{% macro sql_fingerprint() -%}
    {{- local_md5(anchorline.own_nodes() | map(attribute='checksum.checksum') | join) if execute is true -}}
{%- endmacro %}
