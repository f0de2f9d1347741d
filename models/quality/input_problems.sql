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
where kind != 'unmatched setting' or (select is_all_read from {{ ref('input_study') }})
