-- The last check before a release, made on the published tables themselves.
{% set tables = {
    'scale_trends': 'year',
    'scale_changes': 'to_year',
    'percentile_trends': 'year',
    'level_shares': 'year',
    'group_gaps': 'year',
    'pupil_score_summaries': 'year'
} %}

{% for table, year in tables.items() %}
    select
        '{{ table }}' as table_name,
        figures.subject,
        figures.grade
    from {{ ref(table) }} as figures
    inner join {{ ref('participation') }} as counts
        on
            figures.subject = counts.subject and figures.grade = counts.grade and figures.{{ year }} = counts.year
            and figures.group_type = counts.group_type and figures.group_value = counts.group_value
    where
        coalesce(figures.estimate, figures.pupil_count) is not null
        and coalesce(counts.pupil_count, 0) < counts.min_group_size
    {{ 'union all' if not loop.last }}
{% endfor %}
