{#
    The last select of a published model: the rows of `proposed`, each by its `treatment`.

    A 'suppressed' row keeps only its `keys`, `labels` and `current` columns. A 'kept' row is the last release's, or
    suppressed if that has none. So is a row for which the condition `frozen` holds, and one that differs from the
    last release's only by rounding. `current` columns never come from the last release.
#}
{% macro disclosed(proposed, keys, labels=[], current=[], frozen='false') -%}
    {%- if execute is true -%}
        {%- set columns = model.columns.values() | list -%}
        {%- set is_carried -%}
            released.status is not null and (
                proposed.treatment = 'kept'
                or released.status = if(proposed.treatment = 'published', proposed.status, 'suppressed') and (
                    ({{ frozen }}) or true
                    {%- for column in columns if column.name not in keys + current %}
                        and (
                            proposed.{{ column.name }} is not distinct from released.{{ column.name }}
                            {%- if column.data_type == 'double' %}
                                or abs(proposed.{{ column.name }} - released.{{ column.name }}) < 1e-9
                            {%- endif %}
                        )
                    {%- endfor %}
                )
            )
        {%- endset -%}
        select
            {%- for name in columns | map(attribute='name') %}
                {% if name in keys + current -%}
                    proposed.{{ name }}
                {%- else -%}
                    case
                        when is_carried then released.{{ name }}
                        when {{ 'true' if name in labels else "proposed.treatment = 'published'" }} then proposed.{{ name }}
                        {{ "else 'suppressed'" if name == 'status' }}
                    end
                {%- endif %} as {{ name }},
            {%- endfor %}
        from (
            select proposed, released, {{ is_carried }} as is_carried
            from {{ proposed }} as proposed
            left join {{ anchorline.released(model.name) }} as released on {{ anchorline.same_keys(keys) }}
        )
    {%- else -%}
        select * from {{ proposed }}
    {%- endif -%}
{%- endmacro %}


{% macro same_keys(keys) -%}
    {%- for key in keys %}proposed.{{ key }} is not distinct from released.{{ key }}{{ ' and ' if not loop.last }}{% endfor -%}
{%- endmacro %}


{# A percentile with fewer than five pupils beyond it is close to the score of one. #}
{% macro has_few_beyond(percentile, pupil_count) -%}
    ({{ pupil_count }} * least({{ percentile }}, 100 - {{ percentile }}) / 100 < 5 - 1e-9)
{%- endmacro %}


{# A figure that is kept because of a few late pupils must still follow any larger change. #}
{% macro has_hardly_moved(present, figure, standard_error) -%}
    abs({{ present }}.{{ figure }} - released.{{ figure }}) <= {{ present }}.{{ standard_error }} / 2
{%- endmacro %}


{#
    The last select of a cross-check with a `pupil_count`: the rows of `present`, or the last release's while a few
    pupils have come or gone among the rows that are estimated `together` and `is_near` holds.
#}
{% macro kept_for_few(table, keys, together, is_near, counts=['pupil_count']) -%}
    {%- set changes -%}
        [{% for count in counts %}abs(proposed.{{ count }} - released.{{ count }}), {% endfor %}]
    {%- endset -%}
    select unnest(if(is_kept, released, proposed))
    from (
        select
            proposed,
            released,
            len(list_filter({{ changes }}, lambda change: change between 1 and settings.min_group_size - 1)) > 0 as has_few,
            bool_or(has_few) over (partition by proposed.{{ together | join(', proposed.') }})
            and (has_few or list_max({{ changes }}) = 0)
            and proposed.status = released.status and {{ is_near }} as is_kept
        from present as proposed
        inner join {{ ref('series_settings') }} as settings using (subject, grade)
        left join {{ released(table) }} as released on {{ same_keys(keys) }}
    )
{%- endmacro %}
