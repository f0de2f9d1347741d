with banked as (
    select unnest(bank, max_depth := 2) from {{ ref('side_files') }}
),

listed_items as (
    select * from {{ ref('listed_items') }}
),

series_settings as (
    select * from {{ ref('series_settings') }}
),

-- The study's first scale continues the bank's newest one that is no later. Any other scale must match by base year.
placed as (
    select
        banked.* exclude (base_year),
        series_settings.base_years[1] as first_base,
        max(banked.base_year) filter (banked.base_year <= first_base) over (partition by subject, grade) as continued,
        case when coalesce(banked.base_year = continued, banked.base_year is null) then first_base else banked.base_year end
            as base_year
    from banked
    inner join series_settings using (subject, grade)
),

renamed as (
    select
        placed.* exclude (item, first_base, continued),
        placed.item as own_name,
        coalesce(listed_items.item, placed.item) as item
    from placed
    left join listed_items
        on placed.subject = listed_items.subject and placed.grade = listed_items.grade and placed.item = listed_items.own_name
)

select * exclude (own_name)
from renamed
-- A bank may hold an item under two of its names. The name that it is published under comes first.
qualify row_number() over (partition by subject, grade, item, base_year, first_year order by own_name != item, own_name) = 1
