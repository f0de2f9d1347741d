with banked as (
    select unnest(bank, max_depth := 2) from {{ ref('stg_side_files') }}
),

listed_items as (
    select * from {{ ref('stg_listed_items') }}
),

series_settings as (
    select * from {{ ref('adm_series') }}
),

named as (
    select
        banked.*,
        coalesce(listed_items.item, banked.item) as name,
        series_settings.base_years[1] as first_base
    from banked
    inner join series_settings using (subject, grade)
    left join listed_items
        on
            banked.subject = listed_items.subject and banked.grade = listed_items.grade
            and banked.item = listed_items.own_name
),

-- The study's first scale continues the bank's newest one that is no later. Any other scale must match by base year.
placed as (
    select
        *,
        max(case when base_year <= first_base then base_year end) over (partition by subject, grade) as continued,
        case when base_year is null or base_year = continued then first_base else base_year end as scale_year
    from named
)

select
    subject,
    grade,
    scale_year as base_year,
    name as item,
    first_year,
    model,
    slope,
    scores,
    intercepts,
    guessing
from placed
-- A bank may hold an item under two of its names. The name that it is published under comes first.
qualify row_number() over (partition by subject, grade, name, scale_year, first_year order by item != name, item) = 1
