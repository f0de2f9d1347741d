{# The estimates of a published table beside the last release's. `in_sds` turns a change into SDs of the scale. #}
{% macro compared(table, in_sds, year='year', detail='null', has_groups=true) -%}
    select
        subject,
        grade,
        {{ year }}::integer as year,
        '{{ table }}' as table_name,
        {{ 'group_type, group_value' if has_groups else "'all' as group_type, 'all' as group_value" }},
        {{ detail }}::varchar as detail,
        released.estimate as old_value,
        drafted.estimate as new_value,
        released.pupil_count as old_pupil_count,
        drafted.pupil_count as new_pupil_count,
        abs(new_value - old_value) * {{ in_sds }} as size
    from {{ ref(table) }} as drafted
    full join {{ released(table) }} as released using ({{ key_of(table) | join(', ') }})
    left join {{ ref('adm_series') }} as settings using (subject, grade)
{%- endmacro %}


{# A row of `notices` for each row of `source`, which has subject, grade and year. #}
{% macro notice(code, severity, source, message, remedy) -%}
    select
        '{{ code }}' as code,
        '{{ severity }}' as severity,
        subject::varchar as subject,
        grade::varchar as grade,
        year::integer as year,
        concat_ws(' in ', year, {{ series_name('found') }}) as place,
        {{ message }} as message,
        '{{ remedy | replace("'", "''") }}' as remedy
    from {{ source }} as found
{%- endmacro %}
