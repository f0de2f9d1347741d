{#
    The rows of the model `keys` whose `input_key` the calling model has no result for yet.
    Calling this makes the model incremental: it passes `input_key` through, and loses the rows whose key is gone.
#}
{% macro pending(keys) -%}
    {{- config(materialized='incremental', pre_hook="{{ anchorline.delete_outdated('" ~ keys ~ "') }}") -}}
    (
        select * from {{ ref(keys) }}
        {% if is_incremental() %}where input_key not in (select input_key from {{ this }}){% endif %}
    )
{%- endmacro %}


{% macro delete_outdated(keys) -%}
    {%- if is_incremental() -%}
        delete from {{ this }} where input_key not in (select input_key from {{ ref(keys) }})
    {%- endif -%}
{%- endmacro %}
