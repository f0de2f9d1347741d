with cohorts as (
    select * from {{ ref('cohorts') }}
),

items as (
    select * from {{ ref('items') }}
),

item_totals as (
    select * from {{ ref('adm_item_totals') }}
),

own_names as (
    select
        cohort_id,
        item,
        min(own_name) as own_name
    from {{ ref('stg_export_values') }}
    group by cohort_id, item
)

select
    item_totals.cohort_id,
    item_totals.item,
    own_names.own_name,
    item_totals.pupil_count,
    item_totals.mean_score / items.max_score as share_correct,
    item_totals.blank_count
from item_totals
inner join cohorts using (cohort_id)
inner join items using (subject, grade, item)
inner join own_names using (cohort_id, item)
