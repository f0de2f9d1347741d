-- depends_on: {{ ref('reference_gate') }}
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
    reference_year
from effects
