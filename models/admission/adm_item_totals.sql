with form_items as (
    select
        cohort_id,
        unnest(form_items, recursive := true)  -- noqa: AL03
    from {{ ref('adm_scored_cohorts') }}
)

select
    cohort_id,
    item,
    sum(pupil_count)::integer as pupil_count,
    sum(blank_count)::integer as blank_count,
    max(highest_score) as highest_score,
    sum(weighted_score order by weighted_score) / sum(weight order by weight) as mean_score,
    avg(rough_difficulty order by rough_difficulty) as rough_difficulty
from form_items
group by cohort_id, item
