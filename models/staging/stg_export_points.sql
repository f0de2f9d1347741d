with tallies as (
    select
        file,
        unnest(tallies, recursive := true)  -- noqa: AL03
    from {{ ref('stg_export_contents') }}
),

export_parts as (
    select * from {{ ref('stg_export_parts') }}
),

listed_items as (
    select * from {{ ref('stg_listed_items') }}
),

codes as (
    select
        subject,
        grade,
        unnest(codes, recursive := true)  -- noqa: AL03
    from {{ ref('stg_series') }}
),

named as (
    select
        export_parts.cohort_id,
        export_parts.subject,
        export_parts.grade,
        export_parts.year,
        export_parts.occasion,
        export_parts.source,
        export_parts.staged,
        tallies.item as own_name,
        coalesce(listed_items.item, tallies.item) as item,
        tallies.text,
        tallies.response_count,
        tallies.first_line,
        tallies.max_score as max_score_text,
        {{ number_in('tallies.max_score') }}::double as stated_points,
        listed_items.answers,
        {{ plain_answer('tallies.text') }} as answer,
        {{ plain_number("lower(replace(tallies.text, ' (user-missing)', ''))") }} as plain_text,
        {{ number_in('plain_text') }}::double as number
    from tallies
    inner join export_parts using (file, part)
    left join listed_items
        on
            export_parts.subject = listed_items.subject and export_parts.grade = listed_items.grade
            and tallies.item = listed_items.own_name
),

coded as (
    select
        named.*,
        coalesce(codes.meaning, if(named.text like '% (user-missing)', 'user_missing', null)) as code_meaning,
        [own['answer'] for own in named.answers] as right_answers,  -- noqa: RF02
        list_max([own['points'] for own in named.answers]) as best_points  -- noqa: RF02
    from named
    left join codes
        on
            named.subject = codes.subject and named.grade = codes.grade
            and named.plain_text = {{ plain_number('codes.code') }}
),

-- A file may have been scored already, as when earlier years were. Its values then cannot be the keys' options.
scored_parts as (
    select staged
    from coded
    where answers is not null and code_meaning is null
    group by staged
    having
        bool_and(coalesce(number between 0 and best_points, false))
        and bool_or(coalesce(try_cast(right_answers[1] as double) not between 0 and best_points, true))
),

judged as (
    select
        coded.*,
        coded.answers is not null and scored_parts.staged is null as is_keyed
    from coded
    left join scored_parts using (staged)
),

keyed as (
    select
        *,
        answers[list_position(right_answers, answer)]['points'] as earned,
        if(is_keyed, best_points, null) as key_points,
        case
            when code_meaning is not null then null
            when not is_keyed then if(number between 0 and 1000 and number * 4 = round(number * 4), number, null)
            -- Among lettered options, a number is a code that has not been declared.
            when number is null or not regexp_full_match(right_answers[1], '\pL') then coalesce(earned, 0)
        end as points
    from judged
)

select
    * exclude (plain_text, answers, answer, right_answers, best_points, points),
    -- Wrong throughout the test, and right nowhere in the series: it may well say that the pupil was absent.
    is_keyed and bool_and(earned is null) over (partition by subject, grade, answer)
    and count(*) over (partition by staged, answer) >= 0.8 * count(distinct if(is_keyed, own_name, null)) over part
        as is_like_omitted,
    -- A stray half point is a slip.
    case
        when points = round(points) then points
        when
            sum(if(points <> round(points), response_count, 0)) over series
            >= least(10, 0.02 * sum(response_count) over series)
            then points
    end as points
from keyed
window series as (partition by subject, grade), part as (partition by staged)
