with pupils as (
    select
        scale_id,
        occasion,
        count(*)::integer as pupil_count,
        any_value(pupils_seen_once)::integer as pupils_seen_once,
        weighted_avg(theta, weight) as mean_theta,
        greatest(weighted_avg(theta ** 2, weight) - weighted_avg(theta, weight) ** 2, 0) as variance,
        weighted_avg(standard_error ** 2, weight) as error_variance
    from {{ ref('est_described_pupils') }}
    group by all
),

items as (
    select
        scale_id,
        occasion,
        count(*)::integer as item_count,
        avg(measure) as mean_difficulty
    from {{ ref('est_pre_post_fitted_items') }}
    where not is_extreme
    group by all
)

select
    occasions.subject,
    occasions.grade,
    occasions.occasion,
    occasions.is_reference,
    pupils.pupil_count,
    pupils.pupils_seen_once,
    items.item_count,
    {{ coarse(['mean_difficulty']) }},
    pupils.mean_theta,
    sqrt(pupils.variance) as sd_theta,
    case
        when pupils.variance > pupils.error_variance then 1 - pupils.error_variance / pupils.variance
        when pupils.variance is not null then 0
    end as reliability,
    case
        when pupils.mean_theta - items.mean_difficulty < -1 then 'too_hard'
        when pupils.mean_theta - items.mean_difficulty > 1 then 'too_easy'
        when pupils.mean_theta is not null then 'on_target'
    end as targeting,
    if(pupils.pupil_count is null, 'suppressed', 'published') as status
from {{ ref('est_pre_post_occasions') }} as occasions
left join pupils on occasions.scale_id = pupils.scale_id and occasions.occasion = pupils.occasion
left join items on occasions.scale_id = items.scale_id and occasions.occasion = items.occasion
