with effects as (
    select
        subject,
        null as status,
        unnest(trend, recursive := true)  -- noqa: AL03
    from {{ ref('est_probability_fits') }}
)

select
    subject,
    year,
    {{ regression_columns() }},
    is_two_way,
    coalesce(
        reference_year,
        error(
            'No two years have enough anchor pupils. Add responses, or lower `anchor_min_items`. '
            || 'Items that pupils got for their earlier answers, as in an adaptive test, do not count.'
        )
    ) as reference_year
from effects
