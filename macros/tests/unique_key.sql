{# No two rows share the model's `meta.key`. #}
{% test unique_key(model) %}
    {% set key = anchorline.key_of(model.identifier) | join(', ') %}
    select {{ key }} from {{ model }} group by {{ key }} having count(*) > 1
{% endtest %}
