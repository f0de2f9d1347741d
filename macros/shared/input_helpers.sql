{# A stable id or key of any values. #}
{% macro hash_of(values) -%}
    left(md5(json_array({{ values }})), 16)
{%- endmacro %}

{# 9, 9.0, 9,0 and 09 as one text. #}
{% macro plain_number(text) -%}
    regexp_replace({{ text }}, '^\+?(-?)0*(\d+)(?:[.,]0*)?$', '\1\2')
{%- endmacro %}

{# The number that a text is, with a point or a comma for its decimals. #}
{% macro number_in(text) -%}
    try_cast(replace(regexp_extract({{ text }}, '^[+-]?\d+([.,]\d*)?$|^[.,]\d+$'), ',', '.') as decimal(38, 12))
{%- endmacro %}

{# An answer as it is compared with a key: without regard to letter case, spacing or how a number is written. #}
{% macro plain_answer(text) -%}
    {%- set plain = "regexp_replace(lower(" ~ text ~ "), '[\\s\\pZ]+', '', 'g')" -%}
    coalesce({{ number_in("case %s when 'true' then '1' when 'false' then '0' else %s end" % (plain, plain)) }}::varchar, {{ plain }})
{%- endmacro %}

{# A grouping's name or a group's code as groups.csv is matched. A spreadsheet drops a code's leading zeros. #}
{% macro plain_code(text) -%}
    {{ plain_number("regexp_replace(lower(" ~ text ~ "), '[ _]', '', 'g')") }}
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

{% macro text_literal(text) -%}
    '{{ text | replace("'", "''") }}'
{%- endmacro %}

{# One row about the table that the var `anchorline_responses` names: how to read it, and a hash of what it holds. #}
{% macro response_table() -%}
    {%- set table = var('anchorline_responses', '') -%}
    {%- if table -%}
        select
            {{ text_literal('from ' ~ table) }} as query,
            md5(concat_ws(' ', any_value(typeof(own_row)), count(*), sum(hash(hash(own_row))))) as fingerprint
        from {{ table }} as own_row
    {%- else -%}
        select null::varchar as query, null::varchar as fingerprint
    {%- endif -%}
{%- endmacro %}
