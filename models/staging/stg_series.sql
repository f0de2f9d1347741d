with recursive series as (
    select distinct
        subject,
        grade
    from {{ ref('stg_export_parts') }}
),

study_settings as (
    select * from {{ ref('stg_study') }}
),

resolved as materialized (
    select
        series.*,
        anchorline_series_settings(study_settings.settings, series.subject, series.grade) as own
    from series
    cross join study_settings
),

stated as (
    select
        * exclude (own),
        unnest(own)  -- noqa: AL03
    from resolved
),

-- The grades that a series is measured on, the nearest first. A grade that no export has ends the chain.
hosts as (
    select
        subject,
        grade,
        grade as top_grade,
        []::varchar[] as host_grades
    from stated
    union all
    select
        hosts.subject,
        hosts.grade,
        coalesce(host.grade, guest.scale_grade) as top_grade,
        list_append(hosts.host_grades, coalesce(host.grade, guest.scale_grade)) as host_grades
    from hosts
    inner join stated as guest on hosts.subject = guest.subject and hosts.top_grade = guest.grade
    left join stated as host on guest.subject = host.subject and lower(guest.scale_grade) = lower(host.grade)
    where
        lower(guest.scale_grade) != lower(guest.grade)
        and not list_contains(hosts.host_grades, coalesce(host.grade, guest.scale_grade))
),

chains as (
    select * from hosts
    qualify len(host_grades) = max(len(host_grades)) over (partition by subject, grade)
),

-- A series that is reported on another grade's scale takes what defines that scale from the end of its chain.
with_scale as (
    select
        stated.*,
        chains.host_grades,
        coalesce(setter.grade, stated.grade) as setting_grade
    from stated
    inner join chains using (subject, grade)
    left join stated as setter on stated.subject = setter.subject and chains.top_grade = setter.grade
)

select
    own.* replace (
        own.host_grades[-1] as scale_grade,
        setter.base_years as base_years,
        setter.scale_mean as scale_mean,
        setter.scale_sd as scale_sd
    )
from with_scale as own
inner join stated as setter on own.subject = setter.subject and own.setting_grade = setter.grade
