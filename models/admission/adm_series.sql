-- A year that waits neither sets the scale nor makes the one before it final.
with years as (
    select
        subject,
        grade,
        min(year) as first_year,
        max(year) as last_year
    from {{ ref('adm_decisions') }}
    group by subject, grade
)

select
    stated.* replace (
        coalesce(stated.final_through, own.last_year - 1) as final_through,
        if(stated.base_years <> [] or setter.first_year is null, stated.base_years, [setter.first_year]) as base_years
    )
from {{ ref('stg_series') }} as stated
left join years as own using (subject, grade)
left join years as setter on stated.subject = setter.subject and stated.setting_grade = setter.grade
