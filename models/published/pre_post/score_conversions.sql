-- depends_on: {{ ref('qa_pre_post_gate') }}

with conversions as (
    select
        subject,
        grade,
        occasion,
        unnest(calibrated_conversions, recursive := true)  -- noqa: AL03
    from {{ ref('est_pre_post_occasions') }}
)

select
    subject,
    grade,
    occasion,
    raw_score,
    {{ coarse(['theta', 'standard_error']) }},
    most_informative_item
from conversions
