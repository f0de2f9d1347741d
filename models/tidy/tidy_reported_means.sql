with reported as (
    select * from {{ ref('stg_side_rows') }}
    where file = 'reported.csv'
),

series_settings as (
    select * from {{ ref('adm_series') }}
),

labels as (
    select distinct
        placed_cohorts.subject,
        placed_cohorts.grade,
        unnest(map_keys(cells.labels)) as group_type,
        unnest(map_values(cells.labels)) as group_value
    from {{ ref('tidy_cells') }} as cells
    inner join {{ ref('adm_placed_cohorts') }} as placed_cohorts using (cohort_id)
)

-- Groups are spelled as the exports spell them.
select
    series_settings.subject,
    series_settings.grade,
    reported.year,
    coalesce(labels.group_type, reported.group_type) as group_type,
    coalesce(labels.group_value, reported.group_value) as group_value,
    reported.mean
from reported
inner join series_settings on {{ applies_to('reported', 'series_settings') }}
left join labels
    on
        series_settings.subject = labels.subject and series_settings.grade = labels.grade
        and lower(reported.group_type) = lower(labels.group_type)
        and lower(reported.group_value) = lower(labels.group_value)
