with form_items as (
    select
        cohort_id,
        unnest(form_items, recursive := true)  -- noqa: AL03
    from {{ ref('adm_scored_cohorts') }}
)

select
    form_items.*,
    cohorts.source,
    {{ series_name('cohorts') }} as series,
    coalesce(cohorts.year::varchar, cohorts.occasion) as sitting,
    items.declared_max_score,
    items.max_score,
    items.use
from form_items
inner join {{ ref('adm_placed_cohorts') }} as cohorts using (cohort_id)
inner join {{ ref('stg_series_items') }} as items using (subject, grade, item)
where items.use is distinct from 'no'
