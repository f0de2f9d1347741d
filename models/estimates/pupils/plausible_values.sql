{#- Survey software wants a column for each value, group and replicate, so the columns follow the study. -#}
{%- set layout_query -%}
    select
        coalesce(max(drawn.value_count), 0),
        coalesce(max(len(drawn.design.replicate_weights) // drawn.pupil_count), 0),
        (
            select coalesce(to_json(list(distinct name order by name)), '[]')
            from (
                select unnest(map_keys(labels)) as name
                from {{ ref('tidy_cells') }} semi join {{ ref('est_packed_plausible_values') }} using (cohort_id)
            )
        )
    from {{ ref('est_packed_plausible_values') }} as drawn
{%- endset -%}
{%- set is_built = execute is true and load_relation(ref('est_packed_plausible_values')) -%}
{%- set value_count, replicate_count, groups = run_query(layout_query).rows[0] if is_built else (0, 0, none) %}

with unpacked as (
    select
        cohort_id,
        packed_key,
        value_count,
        points,
        design['replicate_weights'] as replicate_weights,
        design['replicate_factor'] as replicate_factor,
        len(replicate_weights) // pupil_count as replicate_count,
        unnest(range(pupil_count)) as position,
        unnest(design['clusters']) as cluster
    from {{ ref('est_packed_plausible_values') }}
),

-- Each value is picked out on its own, since a slice would copy the whole cohort's list for every pupil.
own_values as (
    select
        cohort_id,
        packed_key,
        position,
        {%- for number in range(1, value_count | int + 1) %}
            if({{ number }} <= value_count, points[position * value_count + {{ number }}], null) as pv{{ number }},
        {%- endfor %}
        {%- for number in range(1, replicate_count | int + 1) %}
            if({{ number }} <= replicate_count, replicate_weights[position * replicate_count + {{ number }}], null)
                as replicate{{ number }},
        {%- endfor %}
        replicate_factor,
        cluster
    from unpacked
)

select
    cohorts.subject,
    cohorts.grade,
    cohorts.year,
    cohorts.base_year,
    pupils.pupil_id,
    pupils.weight,
    {%- for name in (fromjson(groups) if groups else []) %}
        labels['{{ name | replace("'", "''") }}'] as "{{ name | replace('"', '""') }}",
    {%- endfor %}
    own_values.* exclude (cohort_id, packed_key, position)
from own_values
inner join {{ ref('tidy_cohort_pupils') }} as pupils using (cohort_id, packed_key, position)
inner join {{ ref('tidy_cells') }} using (cohort_id, cell_id)
inner join {{ ref('est_trend_cohorts') }} as cohorts using (cohort_id)
