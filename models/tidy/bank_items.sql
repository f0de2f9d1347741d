with banked as (
    select unnest(bank, max_depth := 2) from {{ ref('side_files') }}
),

listed_items as (
    select * from {{ ref('listed_items') }}
)

select
    banked.* exclude (item),
    coalesce(listed_items.item, banked.item) as item
from banked
left join listed_items
    on banked.subject = listed_items.subject and banked.grade = listed_items.grade and banked.item = listed_items.own_name
-- A bank may hold an item under two of its names. The name that it is published under comes first.
qualify row_number() over (
    partition by banked.subject, banked.grade, coalesce(listed_items.item, banked.item), banked.base_year, banked.first_year
    order by banked.item != coalesce(listed_items.item, banked.item), banked.item
) = 1
