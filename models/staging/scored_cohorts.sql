with new_cohorts as (
    select * from {{ pending('cohort_inputs') }}
),

study_settings as (
    select * from {{ ref('study_settings') }}
),

packed as materialized (
    select
        new_cohorts.cohort_id,
        new_cohorts.input_key,
        anchorline_pack_cohort(
            study_settings.settings, new_cohorts.subject, new_cohorts.grade, new_cohorts.parts, new_cohorts.symbols
        ) as cohort
    from new_cohorts
    cross join study_settings
)

select
    cohort_id,
    input_key,
    unnest(cohort)  -- noqa: AL03
from packed
