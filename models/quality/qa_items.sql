with input_values as (
    select * from {{ ref('qa_values') }}
    where not is_early
),

banked_scores as (
    select (subject, grade, item, unnest(scores)) as banked from {{ ref('tidy_bank_items') }}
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
        if(
            (subject, grade, item, score) in (from banked_scores),
            0,
            score - lag(score, 1, case when score <= 3 then score - 1 else -1 end) over by_score - 1
        ) as unused_below
    from input_values
    where score is not null and declared_max_score is null
    group by subject, grade, item, score
    window by_score as (partition by subject, grade, item order by score)
),

names as (
    select
        subject,
        grade,
        item,
        bool_or(regexp_matches(item || own_name, '\pN')) as is_numbered,
        count(distinct cohort_id) > 1 as recurs,
        lower(regexp_extract(item, '^\pL*')) as stem,
        count(*) over (partition by subject, grade, stem) as family_size
    from input_values
    group by subject, grade, item
),

-- Its responses cannot tell a background column that goes with ability from a weak item, but its name often can.
oddly_named as (
    select * from names
    window series as (partition by subject, grade)
    qualify
        recurs
        and if(
            is_numbered,
            -- sen1 stands out among q1 to q40.
            family_size <= 2 and avg((family_size >= 5)::integer) over series >= 0.8,
            avg(if(recurs, is_numbered::integer, null)) over series > 0.5
            -- item_A stands well among item_1 and item_2.
            and not list_contains(list(distinct regexp_extract(item, '^(\PN+)\pN', 1)) over series, item[:-2])
        )
),

declared as (
    select
        subject,
        grade,
        item
    from {{ ref('stg_listed_items') }}
    union
    select
        subject,
        grade,
        item
    from {{ ref('tidy_bank_items') }}
),

suspects as (
    select oddly_named.* from oddly_named
    anti join declared using (subject, grade, item)
)

select
    max(used_scores.score) as highest_score,
    arg_max(used_scores.place, used_scores.score) as highest_place,
    max(used_scores.unused_below) as unused_below,
    arg_max(used_scores.place, (used_scores.unused_below, -used_scores.score)) as place,
    arg_max(used_scores.score, (used_scores.unused_below, -used_scores.score)) as score,
    arg_max(used_scores.response_count, (used_scores.unused_below, -used_scores.score)) as cell_count,
    count(suspects.item) = 2 and highest_score <= 2 as is_like_background
from used_scores
left join suspects using (subject, grade, item)
group by used_scores.subject, used_scores.grade, used_scores.item
-- The rest are plain 0/1 items, and far too many to be worth a row.
having highest_score > 1 or is_like_background
