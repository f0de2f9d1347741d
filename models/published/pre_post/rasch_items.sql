-- depends_on: {{ ref('qa_pre_post_gate') }}

with items as (
    select * replace (if(is_reference, null, displacement) as displacement) from {{ ref('est_pre_post_fitted_items') }}
)

select
    subject,
    grade,
    occasion,
    own_name as item,
    {{ coarse(['measure', 'standard_error', 'infit', 'infit_z', 'outfit', 'outfit_z']) }},
    greatest(infit, outfit) > 1.2 as is_misfit,
    {{ coarse(['item_total_correlation', 'displacement']) }},
    coalesce(decision = 'kept', false) as is_anchor,
    if(is_extreme, 'extreme', status) as status
from items
