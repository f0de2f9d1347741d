{%- set points = 0.005 %}
{#- What that many points are as a share of a narrow group. #}
{%- set share = 0.0005 %}
{%- set percentile = "format('percentile {:g}', released.percentile)" %}
{%- set earlier_year = "'from ' || released.from_year" %}

with moved as (
    {{ moved_in('scale_trends', ['estimate', 'standard_error', 'sd'], points) }}
    union all
    {{ moved_in('scale_changes', ['estimate', 'standard_error'], points, ['from_year', 'to_year'], earlier_year) }}
    union all
    {{ moved_in('percentile_trends', ['estimate', 'standard_error'], points, detail=percentile) }}
    union all
    {{ moved_in('level_shares', ['estimate', 'standard_error'], share, detail="'level ' || released.level") }}
    union all
    {{ moved_in('level_shares', ['lower_cut'], points, detail="'level ' || released.level") }}
    union all
    {{ moved_in('group_gaps', ['estimate', 'standard_error'], points) }}
    union all
    {{ moved_in('participation', ['pupil_count', 'exempt', 'absent'], 0) }}
),

-- Even a provisional year must not vanish because someone moved a file.
removed_years as (
    select
        subject,
        grade,
        year,
        'scale_trends' as table_name,
        released.group_type,
        released.group_value,
        null as detail,
        'estimate' as measure,
        released.estimate as old_value,
        null as new_value,
        false as is_stale
    from {{ released('scale_trends') }} as released
    anti join {{ ref('cohorts') }} using (subject, grade, year)
    where released.group_type = 'all' and (released.is_provisional or released.estimate is null)
),

figures as (
    select * from moved
    union all
    select * from removed_years
)

select * from figures
where is_stale or (select plan.is_due from {{ ref('rel_plan') }} as plan)
