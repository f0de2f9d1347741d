select
    {{ group_columns('trend_groups') }},
    {{ estimate_columns('figures', 'trend_groups') }},
    figures.sd,
    figures.sampling_error,
    figures.linking_error
from {{ ref('trend_groups') }} as trend_groups
left join {{ ref('group_figures') }} as figures
    on {{ same_group('trend_groups', 'figures') }} and figures.figure = 'mean'
