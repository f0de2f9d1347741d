with files as (
    select
        len(parts) > 0 as has_pupils,
        list_has_any(list_transform(problems, lambda problem: problem['kind']), ['unreadable', 'year', 'occasion'])
            as has_failed
    from {{ ref('stg_export_contents') }}
)

select
    count(*) filter (has_pupils or has_failed) as export_count,
    -- Otherwise what seems to be lacking may be in the file that failed, and saying so would mislead.
    export_count > 0 and count(*) filter (has_failed) = 0 as is_all_read
from files
