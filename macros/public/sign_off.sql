{% macro publish(by, at=none) %}
    {% set table = '(select fingerprint from (' ~ anchorline.response_table() ~ '))' %}
    {% set time = anchorline.text_literal(at) if at else 'null' %}
    {% do anchorline.run_step('anchorline_publish(' ~ [anchorline.text_literal(by), time, table] | join(', ') ~ ')') %}
{% endmacro %}


{% macro withdraw(reason) %}
    {% do anchorline.run_step('anchorline_withdraw(' ~ anchorline.text_literal(reason) ~ ')') %}
{% endmacro %}
