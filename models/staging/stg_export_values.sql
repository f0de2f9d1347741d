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
        {{ plain_number("lower(replace(tallies.text, ' (user-missing)', ''))") }} as plain_text
    from tallies
    inner join export_parts using (file, part)
    left join listed_items
        on
            export_parts.subject = listed_items.subject and export_parts.grade = listed_items.grade
            and tallies.item = listed_items.own_name
),

classified as (
    select
        named.*,
        case
            when codes.meaning is not null then codes.meaning
            when named.text like '% (user-missing)' then 'user_missing'
            when regexp_full_match(named.plain_text, '[1-4]?\d|50') then 'score'
            else 'invalid'
        end as meaning
    from named
    left join codes
        on
            named.subject = codes.subject and named.grade = codes.grade
            and named.plain_text = {{ plain_number('codes.code') }}
)

select
    * exclude (plain_text),
    try_cast(plain_text as integer) as number,
    case meaning when 'score' then number when 'omitted' then 0 end as score,
    case meaning when 'not_administered' then '#' else coalesce(chr(ascii('0') + score), '.') end as symbol
from classified
