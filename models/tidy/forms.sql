with form_sizes as (
    select
        cohort_id,
        input_key as packed_key,
        unnest(form_sizes, max_depth := 2)  -- noqa: AL03
    from {{ ref('adm_scored_cohorts') }}
)

select form_sizes.*
from form_sizes
inner join {{ ref('cohorts') }} using (cohort_id)
