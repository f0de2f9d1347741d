-- depends_on: {{ ref('rel_revision_gate') }}

with earlier as (
    select unnest(anchorline_earlier_releases(), recursive := true)
)

select * from earlier
union all by name
select
    release_id,
    timezone('UTC', now()) as released_at,
    reason,
    (
        select count(*)::integer from {{ ref('rel_moved_figures') }} as moved
        where not moved.is_stale
    ) as revised_figures,
    format_version,
    versions,
    anchorline_public_settings(settings) as settings
from {{ ref('rel_plan') }}
where is_due
