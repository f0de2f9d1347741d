with wanted as (
    select
        *,
        unnest(percentiles) as percentile
    from {{ ref('trend_groups') }}
)

select
    {{ group_columns('wanted') }},
    wanted.percentile,
    {{ estimate_columns('figures', 'wanted') }}
from wanted
left join {{ ref('group_figures') }} as figures
    on {{ same_group('wanted', 'figures') }} and figures.figure = 'percentile' and wanted.percentile = figures.rank
