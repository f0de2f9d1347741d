with input_values as (
    select
        *,
        bool_and(number is null and meaning = 'invalid') over (partition by source, own_name) as has_no_number
    from {{ ref('qa_values') }}
),

judged as (
    select
        *,
        case
            when has_no_number then 'not_an_item'
            when meaning = 'invalid' then 'invalid'
            when meaning = 'user_missing' then 'user_missing'
            when meaning != 'score' and number between 1 and max_score then 'code_or_score'
            when score > declared_max_score then 'over_maximum'
            when not regexp_full_match(max_score_text, '[1-9]|[1-4]\d|50') then 'invalid_maximum'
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
    arg_min(max_score, (first_line, own_name)) as max_score,
    arg_min(max_score_text, (first_line, own_name)) as max_score_text
from judged
group by source, verdict, case when verdict != 'valid' then own_name end
