with answered as (
    select
        cohorts.cohort_id,
        list({
            'item': items.item,
            'rest_points': if(excluded.item is null and items.use is distinct from 'no', items.max_score, 0)
        } order by items.item) as items
    from {{ ref('tidy_cohort_items') }}
    inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
    inner join {{ ref('items') }} as items using (subject, grade, item)
    left join {{ linked('excluded') }} as excluded using (cohort_id, item)
    where cohorts.year is not null
    group by cohorts.cohort_id
)

select
    cohort_id,
    answered.items as answered_items,
    calibrated.items as fitted_items,
    calibrated.population,
    calibrated.routed_forms,
    settings.min_group_size,
    {{ hash_of('cohorts.input_key, calibrated.input_key, answered.items') }} as input_key
from answered
inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
inner join {{ ref('adm_series') }} as settings using (subject, grade)
left join {{ ref('est_calibrated_cohorts') }} as calibrated using (cohort_id)
