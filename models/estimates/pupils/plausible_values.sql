{#- Survey software wants a column for each value, group and replicate, so the columns follow the study. -#}
{%- set layout_query -%}
    select
        coalesce(max(drawn.value_count), 0),
        coalesce(max(len(packed.replicate_weights) // len(packed.cell_ids)), 0),
        (
            select coalesce(to_json(list(distinct name order by name)), '[]')
            from (
                select unnest(map_keys(labels)) as name
                from {{ ref('cells') }} semi join {{ ref('packed_plausible_values') }} using (cohort_id)
            )
        )
    from {{ ref('packed_plausible_values') }} as drawn
    inner join {{ ref('packed_cohorts') }} as packed using (cohort_id)
{%- endset -%}
{%- set value_count, replicate_count, groups = run_query(layout_query).rows[0] if execute is true else (0, 0, none) %}

with unpacked as (
    select
        cohort_id,
        drawn.value_count,
        drawn.thetas,
        packed.replicate_weights,
        packed.replicate_factor,
        len(packed.replicate_weights) // len(packed.cell_ids) as replicate_count,
        unnest(range(len(packed.cell_ids))) as position,
        unnest(packed.clusters) as cluster
    from {{ ref('packed_plausible_values') }} as drawn
    inner join {{ ref('packed_cohorts') }} as packed using (cohort_id)
),

own_values as (
    select
        cohort_id,
        position,
        cluster,
        replicate_factor,
        thetas[position * value_count + 1:(position + 1) * value_count] as thetas,
        replicate_weights[position * replicate_count + 1:(position + 1) * replicate_count] as replicate_weights
    from unpacked
)

select
    cohorts.subject,
    cohorts.grade,
    cohorts.year,
    pupils.pupil_id,
    pupils.weight,
    own_values.cluster,
    own_values.replicate_factor,
    {%- for number in range(1, value_count | int + 1) %}
        cohorts.scale_mean + cohorts.scale_sd * own_values.thetas[{{ number }}] as pv{{ number }},
    {%- endfor %}
    {%- for number in range(1, replicate_count | int + 1) %}
        own_values.replicate_weights[{{ number }}] as replicate{{ number }},
    {%- endfor %}
    {%- for name in (fromjson(groups) if groups else []) %}
        labels['{{ name | replace("'", "''") }}'] as "{{ name | replace('"', '""') }}",
    {%- endfor %}
    cohorts.base_year
from own_values
inner join {{ ref('cohort_pupils') }} as pupils using (cohort_id, position)
inner join {{ ref('cells') }} using (cohort_id, cell_id)
inner join {{ ref('trend_cohorts') }} as cohorts using (cohort_id)
