-- depends_on: {{ ref('qa_blanks_gate') }}

with trend_scales as (
    select * from {{ pending('tidy_scales') }}
    where not is_pre_post
),

results as (
    {{ link_scales('trend_scales', with_cross_checks=true) }}
)

select
    scale_id,
    input_key,
    result
from results
