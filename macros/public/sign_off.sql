{% macro publish(by, at=none) %}
    {% set copy = anchorline.copy_response_table() | trim %}
    {% do run_query(copy) if copy %}
    {% do anchorline.run_step(
        'anchorline_publish(' ~ anchorline.text_literal(by) ~ ', ' ~ (anchorline.text_literal(at) if at else 'null') ~ ', '
        ~ (var('anchorline_responses', '') != '') ~ ')'
    ) %}
{% endmacro %}


{% macro withdraw(reason) %}
    {% do anchorline.run_step('anchorline_withdraw(' ~ anchorline.text_literal(reason) ~ ')') %}
{% endmacro %}
