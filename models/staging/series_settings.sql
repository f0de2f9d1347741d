with series as (
    select
        subject,
        grade,
        bool_or(has_gender) as has_gender,
        min(year) as first_year,
        max(year) as last_year
    from {{ ref('export_parts') }}
    group by subject, grade
),

study_settings as (
    select * from {{ ref('study_settings') }}
),

resolved as materialized (
    select
        series.*,
        anchorline_series_settings(study_settings.settings, series.subject, series.grade, series.has_gender) as own
    from series
    cross join study_settings
),

stated as (
    select
        * exclude (own, has_gender),
        unnest(own)  -- noqa: AL03
    from resolved
),

-- A series that is reported on another grade's scale takes what defines that scale from there.
with_scale as (
    select
        stated.*,
        coalesce(setter.grade, stated.grade) as setting_grade
    from stated
    left join stated as setter on stated.subject = setter.subject and lower(stated.scale_grade) = lower(setter.grade)
)

select
    own.* exclude (
        setting_grade, first_year, last_year,  -- noqa: RF02
        final_through, scale_grade, base_years, scale_mean, scale_sd  -- noqa: RF02
    ),
    coalesce(own.final_through, own.last_year - 1) as final_through,
    case
        when own.setting_grade != own.grade then own.setting_grade
        when lower(own.scale_grade) != lower(own.grade) then own.scale_grade
    end as scale_grade,
    case
        when len(setter.base_years) > 0 or setter.first_year is null then setter.base_years
        else [setter.first_year]
    end as base_years,
    setter.scale_mean,
    setter.scale_sd
from with_scale as own
inner join stated as setter on own.subject = setter.subject and own.setting_grade = setter.grade
