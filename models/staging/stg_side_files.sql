with series as (
    select list({ 'subject': subject, 'grade': grade } order by subject, grade) as series
    from {{ ref('stg_series') }}
),

headers as (
    select list_distinct(flatten(list(headers))) as headers from {{ ref('stg_export_contents') }}
),

read_files as materialized (
    select anchorline_read_side_files(study.folder, study.settings, series.series, headers.headers) as found
    from {{ ref('stg_study') }} as study
    cross join series
    cross join headers
)

select unnest(found) from read_files
