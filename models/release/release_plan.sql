-- Where the work runs changes no figure, and is nobody else's business.
with settings as (
    select json_merge_patch(settings, '{"scheduler": null}')::varchar as settings from {{ ref('study_settings') }}
),

inputs as (
    select input_key as input from {{ ref('cohorts') }}
    union all
    select input_key from {{ ref('scales') }}
    union all
    select settings from settings
    union all
    select file || fingerprint from {{ ref('export_files') }}
    union all
    select anchorline_code_fingerprint() || '{{ sql_fingerprint() }}'
),

all_inputs as (
    select md5(string_agg(input, chr(10) order by input)) as input_key from inputs
),

planned as materialized (
    select
        input_key,
        anchorline_plan_release(input_key) as plan
    from all_inputs
)

select
    planned.input_key,
    settings.settings,
    unnest(planned.plan)  -- noqa: AL03
from planned
cross join settings
