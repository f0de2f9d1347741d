{#
    The last select of a published model: the rows of `proposed`, of which one that `is_hidden` keeps only its key,
    `labels` and `current` columns.

    A row for which the condition `carried` holds is the last release's instead, but for its `current` columns.
#}
{% macro disclosed(proposed, labels=[], current=[], carried=none) -%}
    {%- if execute is true -%}
        {%- set keys = key_of(model.name) %}
        select
            {%- for name in model.columns %}
                {% if name in keys + current -%}
                    proposed.{{ name }}
                {%- else -%}
                    case
                        {{ 'when is_carried then released.' ~ name if carried }}
                        when {{ 'true' if name in labels else 'not proposed.is_hidden' }} then proposed.{{ name }}
                        {{ "else 'suppressed'" if name == 'status' }}
                    end
                {%- endif %} as {{ name }},
            {%- endfor %}
        from {% if carried %}(
            select proposed, released, {{ carried }} as is_carried
            from {{ proposed }} as proposed
            left join {{ anchorline.released(model.name) }} as released on {{ anchorline.same_keys(keys) }}
        ){% else %}{{ proposed }} as proposed{% endif %}
    {%- else -%}
        select * from {{ proposed }}
    {%- endif -%}
{%- endmacro %}


{# The columns that identify a row: `meta.key` in the model's YAML. #}
{% macro key_of(table) -%}
    {{- return(graph.nodes['model.anchorline.' ~ table].config.meta.key if execute is true else ['year']) -}}
{%- endmacro %}


{% macro same_keys(keys) -%}
    {%- for key in keys %}proposed.{{ key }} is not distinct from released.{{ key }}{{ ' and ' if not loop.last }}{% endfor -%}
{%- endmacro %}


{# A percentile with fewer than five pupils beyond it is close to the score of one. #}
{% macro has_few_beyond(percentile, pupil_count) -%}
    ({{ pupil_count }} * least({{ percentile }}, 100 - {{ percentile }}) / 100 < 5 - 1e-9)
{%- endmacro %}


{# The disclosure rule for a set that stands alone and only grows, so that its counts tell all. #}
{% macro is_near_earlier_count(sets, name, minimum, smallest_change=1) -%}
    exists (
        from {{ ref('sdc_earlier_counts') }} as earlier
        where earlier.cohort_id = {{ sets }}.cohort_id and earlier.name = ({{ name }})::varchar
            and abs(earlier.pupil_count - {{ sets }}.pupil_count) between {{ smallest_change }} and {{ minimum }} - 1
    )
{%- endmacro %}


{% macro earlier_histories(purpose) -%}
    (from {{ recalled('ledger_histories') }} where purpose = '{{ purpose }}')
{%- endmacro %}


{# A Rasch calibration's last digits can be solved for the number of pupils at each raw score. #}
{% macro coarse(names) -%}
    {%- for name in names %}round(200 * {{ name }}) / 200 as {{ name }}{{ ', ' if not loop.last }}{% endfor -%}
{%- endmacro %}


{# As `disclosed`, for a table whose rows each rest on a set of their own. ledger_counts remembers their sizes. #}
{% macro disclosed_sets(proposed, labels=[]) -%}
    {%- set judged -%}
        (
            select * replace (
                is_hidden or {{ is_near_earlier_count('own', set_name(model.name if execute is true else '', 'own'), 'own.min_group_size') }} as is_hidden
            )
            from {{ proposed }} as own
        )
    {%- endset %}
    {{ disclosed(judged, labels) }}
{%- endmacro %}


{% macro set_name(table, row) -%}
    json_array('{{ table }}'{% for key in key_of(table) if key not in ('subject', 'grade', 'year') %}, {{ row }}.{{ key }}{% endfor %})
{%- endmacro %}
