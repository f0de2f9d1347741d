{{ config(post_hook="{{ name_files_passed_over(ref('stg_export_contents'), ref('stg_side_files')) }}") }}

select
    file,
    fingerprint
from {{ ref('stg_export_contents') }}
where fingerprint is not null
union all
select unnest(files, recursive := true) from {{ ref('stg_side_files') }}
