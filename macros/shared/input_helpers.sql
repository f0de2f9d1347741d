{# A stable id or key of any values. #}
{% macro hash_of(values) -%}
    left(md5(json_array({{ values }})), 16)
{%- endmacro %}

{# 9, 9.0, 9,0 and 09 as one text. #}
{% macro plain_number(text) -%}
    regexp_replace({{ text }}, '^\+?(-?)0*(\d+)(?:[.,]0*)?$', '\1\2')
{%- endmacro %}

{# A row of items.csv or reported.csv that leaves subject or grade blank is for every series. #}
{% macro applies_to(listed, series) -%}
    lower(coalesce({{ listed }}.subject, {{ series }}.subject)) = lower({{ series }}.subject)
    and lower(coalesce({{ listed }}.grade, {{ series }}.grade)) = lower({{ series }}.grade)
{%- endmacro %}

{# How messages name a series: "english, grade 5", or "the study" if it has neither. #}
{% macro series_name(series) -%}
    coalesce(
        nullif(concat_ws(', ', nullif({{ series }}.subject, 'all'), 'grade ' || nullif({{ series }}.grade, 'all')), ''),
        'the study'
    )
{%- endmacro %}
