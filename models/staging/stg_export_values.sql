with texts as (
    select * from {{ ref('stg_export_points') }}
),

listed_items as (
    select * from {{ ref('stg_listed_items') }}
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
        coalesce(any_value(maxima.listed_points), max(texts.stated_points), max(texts.key_points)) as max_points,
        list_reduce(  -- noqa: PRS,RF02
            list(distinct coalesce(texts.points, 0)) || [if(max_points <= 1000, max_points, 0)],
            lambda a, b: gcd((4 * a)::integer, (4 * b)::integer) / 4
        ) as step,
        min(texts.points) = 0 as has_zero,
        max(texts.points) <= any_value(banked.top_score) as fits_bank
    from texts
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
    texts.* exclude (code_meaning, earned, key_points, points, number),  -- noqa: RF02
    units.unit,
    try_cast(units.max_points / units.unit as integer) as declared_max_score,
    if(texts.is_keyed, texts.earned, texts.number / units.unit) as number,
    coalesce(texts.code_meaning, if(texts.points / units.unit <= 50, 'score', 'invalid')) as meaning,
    case meaning when 'score' then (texts.points / units.unit)::integer when 'omitted' then 0 end as score,
    case
        when meaning = 'not_administered' then '#'
        when meaning = 'omitted' or (meaning = 'score' and texts.is_like_omitted) then '~'
        else coalesce(chr(ascii('0') + score), '.')
    end as symbol
from texts
inner join units using (subject, grade, item)
