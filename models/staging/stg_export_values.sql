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
        [own['answer'] for own in named.answers] as right_answers  -- noqa: RF02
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
        bool_and(number is not null and (number in (0, 1) or try_cast(right_answers[1] as double) is null))
        and bool_or(coalesce(try_cast(right_answers[1] as double) not in (0, 1), true))
),

keyed as (
    select
        coded.*,
        answers is not null and scored_parts.staged is null as is_keyed,
        answers[list_position(right_answers, answer)]['points'] as earned,
        if(is_keyed, list_max([own['points'] for own in answers]), null) as key_points,  -- noqa: RF02
        case
            when code_meaning is not null then null
            when not is_keyed then if(number between 0 and 1000 and number * 4 = round(number * 4), number, null)
            -- Among lettered options, a number is a code that has not been declared.
            when number is null or not regexp_full_match(right_answers[1], '\pL') then coalesce(earned, 0)
        end as points
    from coded
    left join scored_parts using (staged)
),

-- A stray half point is a slip.
steady as (
    select * replace (
        if(
            points = round(points)
            or sum(if(points <> round(points), response_count, 0)) over series
            >= least(10, 0.02 * sum(response_count) over series),
            points,
            null
        ) as points
    )
    from keyed
    window series as (partition by subject, grade)
),

maxima as (
    select
        subject,
        grade,
        item,
        max(max_score) as listed_points
    from listed_items
    group by all
),

banked as (
    select
        bank.own['subject'] as subject,
        bank.own['grade'] as grade,
        coalesce(listed_items.item, bank.own['item']) as item,
        max(bank.own['scores'][-1]) as top_score
    from {{ ref('stg_side_files') }} as side_files
    cross join unnest(side_files.bank) as bank (own)
    left join listed_items
        on
            (bank.own['subject'], bank.own['grade'], bank.own['item'])
            = (listed_items.subject, listed_items.grade, listed_items.own_name)
    group by all
),

steps as (
    select
        subject,
        grade,
        item,
        coalesce(any_value(maxima.listed_points), max(steady.stated_points), max(steady.key_points)) as max_points,
        list_reduce(  -- noqa: PRS
            list(distinct coalesce(steady.points, 0)) || [if(max_points <= 1000, max_points, 0)],
            lambda a, b: gcd((4 * a)::integer, (4 * b)::integer) / 4
        ) as step,
        min(steady.points) = 0 as has_zero,
        max(steady.points) <= any_value(banked.top_score) as fits_bank
    from steady
    left join maxima using (subject, grade, item)
    left join banked using (subject, grade, item)
    group by subject, grade, item
),

-- Items scored 0/10 are right or wrong, and half points are steps like any other. 0/2 may just lack its 1.
units as (
    select
        subject,
        grade,
        item,
        max_points,
        case
            when step <> round(step) then step
            when step < 3 or fits_bank then 1
            when max_points is not null or (has_zero and step not in (9, 99, 999)) then step
            else 1
        end as unit
    from steps
)

select
    steady.* exclude (plain_text, answers, answer, right_answers, code_meaning, earned, key_points, points, number),
    units.unit,
    try_cast(units.max_points / units.unit as integer) as declared_max_score,
    if(steady.is_keyed, steady.earned, steady.number / units.unit) as number,
    coalesce(steady.code_meaning, if(steady.points / units.unit <= 50, 'score', 'invalid')) as meaning,
    case meaning when 'score' then (steady.points / units.unit)::integer when 'omitted' then 0 end as score,
    case meaning
        when 'not_administered' then '#' when 'omitted' then '~' else coalesce(chr(ascii('0') + score), '.')
    end as symbol
from steady
inner join units using (subject, grade, item)
