with cohorts as (
    select * from {{ ref('cohorts') }}
),

placed_cohorts as (
    select * from {{ ref('adm_placed_cohorts') }}
),

banks as (
    select
        subject,
        grade,
        base_year,
        list((item, first_year, model, slope, scores, intercepts, guessing) order by item, first_year) as bank
    from {{ ref('tidy_bank_items') }}
    group by subject, grade, base_year
),

-- A later scale of the series can raise an item's highest score.
maxima as (
    select
        cohorts.scale_id,
        list(items.max_score order by cohorts.cohort_id, items.item) as max_scores
    from {{ ref('adm_item_totals') }}
    inner join cohorts using (cohort_id)
    inner join {{ ref('items') }} as items using (subject, grade, item)
    group by cohorts.scale_id
),

scales as (
    select
        cohorts.scale_id,
        cohorts.subject,
        placed_cohorts.scale_grade as grade,
        cohorts.base_year,
        cohorts.occasion is not null as is_pre_post,
        list(cohorts.input_key order by cohorts.input_key) as cohort_keys
    from cohorts
    inner join placed_cohorts using (cohort_id)
    where cohorts.scale_id is not null
    group by all
)

select
    scales.scale_id,
    scales.subject,
    scales.grade,
    scales.base_year,
    scales.is_pre_post,
    {{ hash_of('scales.cohort_keys, banks.bank, maxima.max_scores') }} as input_key
from scales
left join banks using (subject, grade, base_year)
left join maxima using (scale_id)
