{# Calling this makes the model `per_release`. It must depend on nothing but the study's inputs and the last release. #}
{% macro per_release() -%}
    {{- config(materialized='per_release') -}}
    -- depends_on: {{ ref('release_plan') if model is not defined or model.resource_type != 'unit_test' }}
{%- endmacro %}
