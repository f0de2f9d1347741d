{#
    The covariance that the scale's error gives two figures. `matrix` is a 2 x 2 covariance of the scale's shift and
    stretch; each figure is named by its two loadings, how far it moves with a shift and with a stretch.
#}
{% macro scale_covariance(matrix, first, second) -%}
    (
        {{ first[0] }} * ({{ matrix }}[1] * {{ second[0] }} + {{ matrix }}[2] * {{ second[1] }})
        + {{ first[1] }} * ({{ matrix }}[3] * {{ second[0] }} + {{ matrix }}[4] * {{ second[1] }})
    )
{%- endmacro %}


{# Satterthwaite's degrees of freedom for a sum of (variance, degrees of freedom) pairs. Null when the sum is 0. #}
{% macro combined_degrees_of_freedom(parts) -%}
    round(
        ({{ parts | map('first') | join(' + ') }}) ** 2
        / nullif({% for variance, df in parts %}({{ variance }}) ** 2 / {{ df }}{{ ' + ' if not loop.last }}{% endfor %}, 0),
        1
    )
{%- endmacro %}


{# Half the width of a 95% interval. #}
{% macro margin(standard_error, degrees_of_freedom) -%}
    coalesce(anchorline_t_critical({{ degrees_of_freedom }}), 0) * {{ standard_error }}
{%- endmacro %}
