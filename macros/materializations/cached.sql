{#
    A table that keeps its rows for as long as their `input_key` stands in the model named by `pending()`.
    Its comment holds fingerprints of the code and of the keys that it was built for: any other code starts afresh,
    and the same keys leave it alone.
#}
{% materialization cached, adapter='duckdb' %}
    {% set table = this.incorporate(type='table') %}
    {% set keys = ref(config.get('meta')['keys']) %}
    {% set code, key_list, comment = run_query(
        "select anchorline_code_fingerprint() || '" ~ anchorline.sql_fingerprint() ~ "',"
        ~ " (select md5(coalesce(string_agg(input_key, ' ' order by input_key), '')) from " ~ keys ~ "), "
        ~ anchorline.comment_of(table)
    ).rows[0].values() %}

    {% call statement('main') %}
        {% if comment == code ~ ' ' ~ key_list %}
            select 'unchanged'
        {% else %}
            {% if comment and comment.startswith(code) %}
                delete from {{ table }} where input_key not in (select input_key from {{ keys }});
                insert into {{ table }} by name (
                    {{ sql | replace('/* is pending */ true', 'input_key not in (select input_key from ' ~ table ~ ')') }}
                );
            {% else %}
                create or replace table {{ table }} as (
                    {{ sql }}
                );
            {% endif %}
            comment on table {{ table }} is '{{ code }} {{ key_list }}';
        {% endif %}
    {% endcall %}
    {% do adapter.commit() %}
    {{ return({'relations': [table]}) }}
{% endmaterialization %}
