{{ config(materialized='ephemeral') }}

with fitted as (
    select
        scale_id,
        occasion,
        is_reference,
        unnest(calibration.items, recursive := true)
    from {{ ref('pre_post_occasions') }}
),

anchors as (
    select
        scale_id,
        unnest(fit.anchors, recursive := true)
    from {{ ref('pre_post_fits') }}
)

select
    items.*,
    fitted.* exclude (scale_id, occasion, item),
    if(items.occasion = 'pre', anchors.pre_displacement, anchors.post_displacement) as displacement,
    anchors.error as displacement_error,
    case
        when anchors.is_kept then 'kept'
        when not anchors.is_kept then 'freed'
        when count(*) over (partition by items.scale_id, items.link) = 2 then 'extreme'
    end as decision
from {{ ref('pre_post_items') }} as items
left join fitted
    on items.scale_id = fitted.scale_id and items.occasion = fitted.occasion and items.item = fitted.item
left join anchors on items.scale_id = anchors.scale_id and items.link = anchors.link
