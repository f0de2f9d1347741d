{{ config(post_hook="{{ anchorline.name_what_is_not_read() }}") }}

select unnest(passed_over) as name from {{ ref('stg_export_contents') }}
union all
select
    format(
        '{}, line {}{}, for a subject or grade that no export has',
        listed.file, min(listed.line), if(count(*) > 1, format(' and {:,} more', count(*) - 1), '')
    ) as name
from {{ ref('stg_side_rows') }} as listed
anti join {{ ref('stg_series') }} as series on {{ applies_to('listed', 'series') }}
group by listed.file
