with shares as (
    select
        placed_cohorts.*,
        item_totals.item,
        item_totals.rough_difficulty,
        item_totals.mean_score / series_items.max_score as share
    from {{ ref('adm_item_totals') }} as item_totals
    inner join {{ ref('adm_placed_cohorts') }} as placed_cohorts using (cohort_id)
    inner join {{ ref('stg_series_items') }} as series_items using (subject, grade, item)
    where
        placed_cohorts.base_year is not null
        and coalesce(series_items.use, 'yes') = 'yes'
        and item_totals.pupil_count >= 10
),

logits as (
    select
        *,
        -- An adaptive test's shares are all near a half.
        coalesce(-rough_difficulty, ln(share / (1 - share))) as logit
    from shares
    where share > 0 and share < 1
)

select
    {{ series_name('later') }} as series,
    later.year,
    earlier.year || case when earlier.grade != later.grade then ' in grade ' || earlier.grade else '' end as other_year,
    count(*) as anchor_count,
    array_to_string(min(later.item, 3), ', ') as examples,
    round(corr(earlier.logit, later.logit), 6) as correlation
from logits as later
inner join logits as earlier on later.scale_id = earlier.scale_id and later.item = earlier.item
where
    case
        when earlier.grade = later.grade then earlier.year < later.year
        else list_contains(later.host_grades, earlier.grade) and earlier.year <= later.year
    end
group by all
having count(*) >= 6
