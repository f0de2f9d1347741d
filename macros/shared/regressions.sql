{# The status of a linear probability effect that has an estimate. #}
{% macro regression_status(effect) -%}
    case
        when {{ effect }}.standard_error is null then 'too_few_clusters'
        when not {{ effect }}.is_two_way then 'one_way_error'
        else 'published'
    end
{%- endmacro %}

{# The published columns of such an effect. Its t has one degree of freedom less than the fewer clusters. #}
{% macro regression_columns() -%}
    {%- set df = 'least(cluster_count, item_count) - 1' -%}
    estimate,
    standard_error,
    estimate - standard_error * anchorline_t_critical({{ df }}) as ci_lower,
    estimate + standard_error * anchorline_t_critical({{ df }}) as ci_upper,
    anchorline_t_p_value(estimate / nullif(standard_error, 0), {{ df }}) as p_value,
    if(estimate is not null, pupil_count, null) as pupil_count,
    if(estimate is not null, cluster_count, null) as pupil_cluster_count,
    if(estimate is not null, item_count, null) as item_cluster_count,
    status
{%- endmacro %}
