{{ config(post_hook="{{ name_files_passed_over(ref('export_contents'), ref('side_files')) }}") }}

select
    file,
    fingerprint,
    bytes
from {{ ref('export_contents') }}
where fingerprint is not null
union all
select unnest(files, recursive := true) from {{ ref('side_files') }}
