with plan as (
    select * from {{ ref('release_plan') }}
),

input_files as (
    select to_json(map_from_entries(list((file, fingerprint) order by file)))::varchar as input_files
    from {{ ref('export_files') }}
),

revised as (
    select count(*) as revised_figures from {{ ref('moved_figures') }}
)

-- depends_on: {{ ref('revision_gate') }}
select
    release_id,
    released_at,
    reason,
    revised_figures,
    format_version,
    versions,
    settings,
    input_files,
    input_key
from {{ released('releases') }}
union all
select
    plan.release_id,
    timezone('UTC', now()) as released_at,
    plan.reason,
    revised.revised_figures::integer,
    plan.format_version,
    plan.versions,
    plan.settings,
    input_files.input_files,
    plan.input_key
from plan
cross join revised
cross join input_files
where plan.is_due
