with exports as (
    select
        file,
        path,
        state
    from {{ source('study', 'exports') }}
    union all by name
    select
        'anchorline_responses' as file,
        query,
        fingerprint as state
    from ({{ response_table() }})
    where query is not null
),

staging as materialized (
    select anchorline_claim_staging(folder, settings, (select list(exports.state) from exports)) as folders
    from {{ ref('stg_study') }}
)

select
    exports.*,
    staging.folders[exports.state] as input_key
from exports
cross join staging
