with quartiles as (
    select
        scale_id,
        list(theta order by theta) as thetas
    from {{ linked('quartiles') }}
    group by scale_id
)

select
    scales.scale_id,
    coalesce(
        list_sort(settings.levels),
        [
            settings.scale_mean + settings.scale_sd * quartiles.thetas[1],
            settings.scale_mean + settings.scale_sd * quartiles.thetas[2]
        ]
    ) as cuts
from {{ ref('tidy_scales') }} as scales
inner join quartiles on scales.scale_id = quartiles.scale_id
inner join {{ ref('adm_series') }} as settings
    on scales.subject = settings.subject and scales.grade = settings.grade
