{#
    The rows of the model `keys` whose `input_key` the calling model has no result for yet.
    Calling this makes the model `cached`; it must pass `input_key` through to each of its rows.
#}
{% macro pending(keys) -%}
    {{- config(materialized='cached', meta={'keys': keys}) -}}
    (select * from {{ ref(keys) }} where /* is pending */ true)
{%- endmacro %}
