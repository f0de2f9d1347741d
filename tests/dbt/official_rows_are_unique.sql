{% set tables = {
    'scale_trends': 'year',
    'scale_changes': 'from_year, to_year',
    'percentile_trends': 'year, percentile',
    'level_shares': 'year, level',
    'group_gaps': 'year',
    'participation': 'year'
} %}

{% for table, keys in tables.items() %}
    select
        '{{ table }}' as table_name,
        subject,
        grade
    from {{ ref(table) }}
    group by subject, grade, group_type, group_value, {{ keys }}
    having count(*) > 1
    {{ 'union all' if not loop.last }}
{% endfor %}
