with placed_cohorts as (
    select * from {{ ref('placed_cohorts') }}
    where scale_id is not null
),

banked as (
    select
        subject,
        grade as scale_grade,
        base_year,
        item,
        min(coalesce(first_year, 0)) as first_year
    from {{ ref('bank_items') }}
    group by all
),

banks as (
    select distinct
        subject,
        scale_grade,
        base_year,
        true as has_bank
    from banked
),

usable as (
    select
        placed_cohorts.*,
        item_totals.item,
        coalesce(series_items.use, 'yes') = 'yes' as may_link,
        banked.first_year as banked_from
    from {{ ref('item_totals') }} as item_totals
    inner join placed_cohorts using (cohort_id)
    inner join {{ ref('series_items') }} as series_items using (subject, grade, item)
    left join banked using (subject, scale_grade, base_year, item)
    where coalesce(series_items.use, 'yes') != 'no'
),

histories as (
    select
        *,
        min(year) over (partition by scale_id, grade, item) as first_year,
        -- A grade on another's scale can use what that grade has answered in the same year.
        min(case when grade = scale_grade and may_link then year end) over (partition by scale_id, item) as set_from
    from usable
),

counted as (
    select
        cohort_id,
        count(*) as item_count,
        count(*) filter (
            may_link and (year > first_year or year >= banked_from or (grade != scale_grade and year >= set_from))
        ) as anchor_count
    from histories
    group by cohort_id
),

described as (
    select
        placed_cohorts.*,
        {{ series_name('placed_cohorts') }} as series,
        coalesce(counted.item_count, 0) as item_count,
        coalesce(counted.anchor_count, 0) as anchor_count,
        coalesce(banks.has_bank, false) as has_bank,
        placed_cohorts.year = placed_cohorts.base_year and placed_cohorts.grade = placed_cohorts.scale_grade as is_base
    from placed_cohorts
    left join counted using (cohort_id)
    left join banks using (subject, scale_grade, base_year)
    inner join {{ ref('input_study') }} as study on study.is_all_read
)

select
    series,
    coalesce(year::varchar, occasion) as sitting,
    source,
    base_year,
    case when scale_grade != 'all' then ' for grade ' || scale_grade else '' end as for_grade,
    item_count,
    occasion is not null or has_bank or bool_or(is_base) over (partition by scale_id) as has_base,
    case when occasion is null and has_base and (has_bank or not is_base) then anchor_count end as anchor_count,
    case when has_bank then 'the item bank or earlier years' else 'earlier years' end as linked_to
from described
