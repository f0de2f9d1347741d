select
    file,
    fingerprint
from {{ ref('stg_export_contents') }}
union
select unnest(files, recursive := true) from {{ ref('stg_side_files') }}
