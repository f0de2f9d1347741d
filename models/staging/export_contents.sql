with new_files as (
    select * from {{ pending('export_listing') }}
),

study_settings as (
    select * from {{ ref('study_settings') }}
),

read_files as materialized (
    select
        new_files.file,
        new_files.bytes,
        new_files.input_key,
        anchorline_read_export(study_settings.settings, new_files.file, new_files.path, new_files.input_key) as contents
    from new_files
    cross join study_settings
)

select
    file,
    bytes,
    input_key,
    unnest(contents)  -- noqa: AL03
from read_files
