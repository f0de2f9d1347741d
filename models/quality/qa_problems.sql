with export_contents as (
    select * from {{ ref('stg_export_contents') }}
),

found as (
    select unnest(problems, recursive := true) from export_contents
    union all
    select unnest(problems, recursive := true) from {{ ref('stg_side_files') }}
    union all
    select unnest(problems, recursive := true) from {{ ref('stg_delivered_cohorts') }}
)

select found.*
from found
cross join {{ ref('qa_study') }} as study
where found.kind != 'unmatched setting' or study.is_all_read
