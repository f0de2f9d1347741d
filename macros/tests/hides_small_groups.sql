{# The last check before a release, made on the published table itself. #}
{% test hides_small_groups(model, year='year') %}
    select figures.subject, figures.grade
    from {{ model }} as figures
    inner join {{ ref('anchorline', 'participation') }} as counts
        on (figures.subject, figures.grade, figures.{{ year }}, figures.group_type, figures.group_value)
        = (counts.subject, counts.grade, counts.year, counts.group_type, counts.group_value)
    where coalesce(figures.estimate, figures.pupil_count) is not null
        and coalesce(counts.pupil_count, 0) < counts.min_group_size
{% endtest %}
