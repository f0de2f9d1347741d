with input_values as (
    select
        *,
        bool_and(number is null and meaning = 'invalid' and not is_keyed) over (partition by source, own_name)
            as has_no_number,
        sum(if(score > 0, response_count, 0)) over (partition by staged, own_name) as right_count,
        sum(if(meaning = 'score', response_count, 0)) over (partition by staged, own_name) as answer_count
    from {{ ref('qa_values') }}
),

judged as (
    select
        *,
        case
            when has_no_number then 'not_an_item'
            when meaning = 'invalid' and is_keyed then 'number_among_letters'
            when meaning = 'invalid' then 'invalid'
            when meaning = 'user_missing' then 'user_missing'
            when meaning != 'score' and number between 1 and max_score and number = round(number) then 'code_or_score'
            when score > declared_max_score then 'over_maximum'
            when declared_max_score > 50 then 'high_maximum'
            when max_score_text is not null and (stated_points > 0 and stated_points % 0.25 = 0) is not true
                then 'invalid_maximum'
            when is_keyed and right_count = 0 and answer_count >= 50 and not is_early then 'key_unused'
            else 'valid'
        end as verdict
    from input_values
)

select
    verdict,
    sum(response_count) as cell_count,
    arg_min(place, (first_line, own_name)) as place,
    arg_min(left(text, 60), (first_line, own_name)) as text,
    arg_min(meaning, (first_line, own_name)) as meaning,
    arg_min(format('{:g}', max_score * unit), (first_line, own_name)) as max_score,
    arg_min(max_score_text, (first_line, own_name)) as max_score_text
from judged
group by source, verdict, case when verdict != 'valid' then own_name end
