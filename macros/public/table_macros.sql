{# Each is a whole select over a long table of responses. docs/dbt-and-sql.md has the arguments and columns. #}

{% macro calibrate(responses) -%}
    {% do anchorline.check_revision() if execute %}{{ anchorline.figures_of('calibrate', responses, kwargs) }}
{%- endmacro %}


{% macro percentiles(responses) -%}
    {% do anchorline.check_revision() if execute %}{{ anchorline.figures_of('percentiles', responses, kwargs) }}
{%- endmacro %}


{% macro probability_trend(responses) -%}
    {% do anchorline.check_revision() if execute %}{{ anchorline.figures_of('probability_trend', responses, kwargs) }}
{%- endmacro %}


{# Hands the rows to the study's own models, which run in memory up to table_macros/<name>.sql. #}
{% macro figures_of(name, responses, arguments) -%}
    {%- set settings = dict(arguments.items() | rejectattr('1', 'none')) -%}
    {%- set by = settings.pop('by', []) -%}
    {%- set by = [by] if by is string else by -%}
    {#- Numbers keep a `by` column apart from ours of the same name. #}
    {%- set keys %}{% for column in by %}by_{{ loop.index }}, {% endfor %}{% endset %}
    {#- As text, since some unequal values of other types have one hash. #}
    {%- set series %}hash({% for column in by %}responses.{{ anchorline.quoted(column) }}::varchar, {% endfor %}0){% endset %}
    with anchorline_rows as (
        select
            {%- for column in by %} responses.{{ anchorline.quoted(column) }} as by_{{ loop.index }},{% endfor %}
            row_number() over () as line,
            {{ series }} as series,
            anchorline_code_rows(struct_pack(
                subject := {{ series }}
                {%- for column in ['pupil_id', 'year', 'item', 'score', 'max_score', 'weight', 'cluster'] %}
                    {%- if loop.index <= 4 or column in settings %},
                        {{ column }} := responses.{{ anchorline.quoted(settings.pop(column, column)) }}
                    {%- endif %}
                {%- endfor %}
            )) as batch
        from {{ responses }} as responses
    ),

    anchorline_series as materialized (
        select
            {{ keys }}
            series,
            {%- if by %}
                'group ' || row_number() over (order by {{ keys }} series) || ' (' || concat_ws(', '
                {%- for column in by %}, {{ anchorline.text_literal(column ~ ' ') }} || coalesce(by_{{ loop.index }}::varchar, 'null'){% endfor -%}
                ) || ')'
            {%- else %} 'all' {%- endif %} as subject,
            list(struct_pack(line, batch)) filter (batch is not null) as batches
        from anchorline_rows
        group by {{ keys }} series
    ),

    anchorline_result as materialized (
        select anchorline_{{ name }}_of_series(
            list(struct_pack(series, subject)), flatten(list(batches)), {{ anchorline.text_literal(tojson(settings)) }}
        ) as result
        from anchorline_series
    ),

    anchorline_figures as (
        select unnest(
            if(result.problem is null, result.figures, error('anchorline {{ name }}: ' || result.problem)), max_depth := 2
        )
        from anchorline_result
    )

    select
        {%- for column in by %} series.by_{{ loop.index }} as {{ anchorline.quoted(column) }},{% endfor %}
        figures.* exclude (subject)
    from anchorline_figures as figures
    inner join anchorline_series as series on figures.subject = series.subject
    order by all
{%- endmacro %}


{# The same, for `anchorline.register`. DuckDB's macros cannot take a column's name, so the query is rendered at each call. #}
{% macro create_table_macro(name, settings) -%}
    {%- set arguments = ['pupil_id', 'year', 'item', 'score', 'max_score', 'weight', 'cluster', 'by'] + settings -%}
    create or replace temporary macro anchorline_{{ name }}(
        responses {%- for argument in arguments %}, "{{ argument }}" := null{% endfor %}
    ) as table from query(anchorline_macro_query('{{ name }}', responses, json_object(
        {%- for argument in arguments %}'{{ argument }}', "{{ argument }}"{{ ', ' if not loop.last }}{% endfor -%}
    )))
{%- endmacro %}


{% macro create_table(name, select) -%}
    create or replace table {{ name }} as {{ select }}
{%- endmacro %}


{% macro quoted(name) -%}
    "{{ name | replace('"', '""') }}"
{%- endmacro %}
