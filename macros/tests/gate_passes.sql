{# Fails with the gate's messages, worded as a Refusal is, and so stops every model downstream of the gate. #}
{% test gate_passes(model) %}
    with failures as (
        select string_agg('- ' || message, chr(10) order by place) as reasons from {{ model }}
    )

    select reasons
    from failures
    where case
        when reasons is not null then error(concat_ws(chr(10), 'Refused:', reasons, 'Nothing was published.'))
    end
{% endtest %}
