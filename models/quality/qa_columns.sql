with used_values as (
    select
        *,
        bool_or(meaning = 'omitted') over (partition by staged, own_name) as has_omitted
    from {{ ref('qa_values') }}
),

item_columns as (
    select
        source,
        staged,
        own_name,
        min(score) as lowest_score,
        max(score) as highest_score,
        count(distinct score) as score_count,
        arg_min(response_count, score) as lowest_count,
        arg_max(place, score) as place,
        sum(score * unit * response_count) as score_sum,
        sum(response_count) as response_count,
        max(if(is_keyed, try_cast(text as integer), null)) as highest_option,
        bool_or(declared_max_score is not null) as has_declared_max,
        any_value(has_omitted) as has_omitted
    from used_values
    where meaning = 'score' and not is_early
    group by source, staged, own_name
),

in_part as (
    select
        *,
        lowest_score > 0 and score_count > 1 and not has_declared_max as lacks_zero,
        -- A hundred pupils do not all get a quarter of a test right.
        lowest_score > 0 and score_count = 1 and not has_omitted
        and response_count >= if(own_name ilike '%max%', 10, 100) as is_constant,
        sum(is_constant::integer) over part as constant_count,
        -- Most columns have a key and run up to the same number, so this one's key was forgotten.
        score_count > 2 and not has_declared_max and count(highest_option) over part > count(*) over part / 2
        and highest_score = mode(highest_option) over part as lacks_key,
        sum(lacks_zero::integer) over part as lacking_zero_count,
        count(*) over part as column_count,
        sum(score_sum) over part as part_sum,
        sum(highest_score) over part as part_highest
    from item_columns
    window part as (partition by staged)
)

select
    place,
    lowest_score,
    highest_score,
    lacks_key,
    lacks_zero and (
        (score_count > 2 and lowest_count >= 20) or (lacking_zero_count > greatest(2, column_count / 2))
    ) as is_like_options,
    2 * score_sum = part_sum and column_count > 3 and highest_score > 2 and 2 * highest_score <= part_highest
    and not has_declared_max as is_total,
    is_constant and constant_count >= greatest(3, column_count / 4) as is_like_maximum
from in_part
where highest_score > 1 or is_like_maximum
