with read_exports as materialized (
    select
        exports.file,
        exports.input_key,
        anchorline_read_export(study.settings, exports) as contents  -- noqa: RF02
    from {{ pending('stg_export_listing') }} as exports
    cross join {{ ref('stg_study') }} as study
)

select
    file,
    input_key,
    unnest(contents)  -- noqa: AL03
from read_exports
