with export_contents as (
    select * from {{ ref('export_contents') }}
),

found as (
    select unnest(problems, recursive := true) from export_contents
    union all
    select unnest(problems, recursive := true) from {{ ref('side_files') }}
    union all
    select unnest(problems, recursive := true) from {{ ref('scored_cohorts') }}
)

select * from found
-- A file that cannot be read may well hold what a setting names.
where kind != 'unmatched setting' or (select bool_and(len(parts) > 0 or len(problems) = 0) and bool_or(len(parts) > 0) from export_contents)
