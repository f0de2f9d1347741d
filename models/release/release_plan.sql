{%- set sql_checksums = anchorline.own_nodes() | map(attribute='checksum.checksum') | join if execute is true -%}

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
    select means::varchar from {{ ref('reported_means') }} as means
    union all
    select anchorline_code_fingerprint() || '{{ local_md5(sql_checksums | string) if execute is true }}'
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
    unnest(planned.plan)
from planned
cross join settings
