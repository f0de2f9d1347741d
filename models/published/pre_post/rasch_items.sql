{{ per_release() }}
-- depends_on: {{ ref('pre_post_gate') }}

select
    subject,
    grade,
    occasion,
    own_name as item,
    measure,
    standard_error,
    infit,
    infit_z,
    outfit,
    outfit_z,
    greatest(infit, outfit) > 1.2 as is_misfit,
    item_total_correlation,
    if(is_reference, null, displacement) as displacement,
    coalesce(decision = 'kept', false) as is_anchor,
    if(is_extreme, 'extreme', status) as status
from {{ ref('pre_post_fitted_items') }}
