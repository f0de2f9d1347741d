with export_parts as (
    select * from {{ ref('stg_export_parts') }}
    -- The gate refuses the others, whose pupils could not be paired.
    where occasion is null or (has_ids and occasion in ('pre', 'post'))
),

recodings as (
    select
        export_values.*,
        coalesce(series_items.use, 'yes') != 'no' as is_used
    from {{ ref('stg_export_values') }} as export_values
    inner join {{ ref('stg_series_items') }} as series_items using (subject, grade, item)
),

stated_settings as (
    select * from {{ ref('stg_series') }}
),

study_settings as (
    select * from {{ ref('stg_study') }}
),

parts as (
    select
        cohort_id,
        subject,
        grade,
        year,
        occasion,
        min(stated_year) as stated_year,
        first(source order by source) as source,
        list({ 'staged': staged, 'has_ids': has_ids } order by source, part) as parts,
        list([source, fingerprint] order by source, part) as files
    from export_parts
    group by all
),

slices as (
    select
        file,
        unnest(slices, recursive := true)  -- noqa: AL03
    from {{ ref('stg_export_contents') }}
),

registers as (
    select
        parts.cohort_id,
        list(struct_pack(slices.file, slices.staged)) as registers,
        list([slices.file, slices.fingerprint] order by slices.file) as rows_joined
    from parts
    inner join slices on parts.stated_year = slices.year or slices.year is null
    group by parts.cohort_id
),

symbols as (
    select
        cohort_id,
        list(
            { 'staged': staged, 'own_name': own_name, 'item': item, 'text': text, 'symbol': symbol, 'is_used': is_used }
        ) as symbols,
        list((own_name, item, text, symbol, is_used) order by own_name, text) as recoding
    from recodings
    group by cohort_id
)

select
    parts.cohort_id,
    parts.subject,
    parts.grade,
    parts.year,
    parts.occasion,
    parts.source,
    parts.parts,
    symbols.symbols,
    registers.registers,
    {{ hash_of("
        parts.cohort_id, parts.files, symbols.recoding, stated_settings.blanks, stated_settings.reading,
        study_settings.settings -> 'path_pattern', study_settings.settings -> 'encoding', registers.rows_joined
    ") }} as input_key
from parts
left join symbols using (cohort_id)
left join registers using (cohort_id)
inner join stated_settings using (subject, grade)
cross join study_settings
