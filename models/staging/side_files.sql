with series as (
    select list({ 'subject': subject, 'grade': grade } order by subject, grade) as series
    from {{ ref('stated_settings') }}
),

headers as (
    select list_distinct(flatten(list(headers))) as headers from {{ ref('export_contents') }}
),

read_files as materialized (
    select anchorline_read_side_files(study_settings.settings, series.series, headers.headers) as found
    from {{ ref('study_settings') }} as study_settings
    cross join series
    cross join headers
)

select unnest(found) from read_files
