-- depends_on: {{ ref('blanks_gate') }}

with trend_scales as (
    select * from {{ pending('scales') }}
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
