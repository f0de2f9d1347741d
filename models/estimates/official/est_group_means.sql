select
    trend_groups.*,
    means.value as theta,
    means.variance,
    means.degrees_of_freedom,
    means.covariance_with_all,
    means.covariance_with_first
from {{ ref('est_trend_groups') }} as trend_groups
left join {{ ref('est_group_distributions') }} as means
    on {{ same_group('trend_groups', 'means') }} and means.figure = 'mean'
