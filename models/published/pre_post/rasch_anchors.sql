-- depends_on: {{ ref('qa_pre_post_gate') }}

with correlated as (
    select
        *,
        corr(pre_difficulty, post_difficulty) over (partition by scale_id) as correlation
    from {{ ref('est_pre_post_anchors') }}
)

select
    subject,
    grade,
    pre_item,
    post_item,
    joined_by,
    {{ coarse(['pre_difficulty', 'post_difficulty', 'pre_displacement', 'post_displacement', 'standard_error']) }},
    decision,
    if(isfinite(correlation), round(correlation, 3), null) as difficulty_correlation
from correlated
