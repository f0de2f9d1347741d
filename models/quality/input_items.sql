with input_values as (
    select * from {{ ref('input_values') }}
),

used_scores as (
    select
        subject,
        grade,
        item,
        score,
        min(place) as place,
        sum(response_count) as response_count,
        -- An item that everyone gets right has no lower scores at all, which is no sign of a code.
        score - lag(score, 1, case when score <= 3 then score - 1 else -1 end) over by_score - 1 as unused_below
    from input_values
    where score is not null and declared_max_score is null
    group by subject, grade, item, score
    window by_score as (partition by subject, grade, item order by score)
)

select
    max(score) as highest_score,
    arg_max(place, score) as highest_place,
    max(unused_below) as unused_below,
    arg_max(place, (unused_below, -score)) as place,
    arg_max(score, (unused_below, -score)) as score,
    arg_max(response_count, (unused_below, -score)) as cell_count
from used_scores
group by subject, grade, item
-- The rest are plain 0/1 items, and far too many to be worth a row.
having max(score) > 1
