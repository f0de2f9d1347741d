with placed_cohorts as (
    select * from {{ ref('placed_cohorts') }}
    where scale_id is not null and (select is_all_read from {{ ref('input_study') }})
),

bank_items as (
    select * from {{ ref('bank_items') }}
),

usable as (
    select
        placed_cohorts.*,
        item_totals.item,
        series_items.use is distinct from 'unlinked' as may_link
    from {{ ref('item_totals') }} as item_totals
    inner join placed_cohorts using (cohort_id)
    inner join {{ ref('series_items') }} as series_items using (subject, grade, item)
    where series_items.use is distinct from 'no'
),

-- A grade on another's scale can use what that grade has answered in the same year.
linked as (
    select
        usable.cohort_id,
        usable.may_link and (
            usable.year > min(usable.year) over (partition by usable.scale_id, usable.grade, usable.item)
            or usable.grade != usable.scale_grade
            and usable.year >= min(usable.year) filter (usable.grade = usable.scale_grade and usable.may_link)
                over (partition by usable.scale_id, usable.item)
            or exists (
                select 1 from bank_items
                where
                    bank_items.subject = usable.subject and bank_items.grade = usable.scale_grade
                    and bank_items.base_year = usable.base_year and bank_items.item = usable.item
                    and coalesce(bank_items.first_year <= usable.year, true)
            )
        ) as is_anchor
    from usable
),

counted as (
    select
        cohort_id,
        count(*) as item_count,
        count(*) filter (is_anchor) as anchor_count
    from linked
    group by cohort_id
),

described as (
    select
        placed_cohorts.*,
        coalesce(counted.item_count, 0) as item_count,
        coalesce(counted.anchor_count, 0) as anchor_count,
        placed_cohorts.year = placed_cohorts.base_year and placed_cohorts.grade = placed_cohorts.scale_grade as is_base,
        (placed_cohorts.subject, placed_cohorts.scale_grade, placed_cohorts.base_year)
        in (select (subject, grade, base_year) from bank_items) as has_bank
    from placed_cohorts
    left join counted using (cohort_id)
)

select
    {{ series_name('described') }} as series,
    coalesce(year::varchar, occasion) as sitting,
    source,
    base_year,
    case when scale_grade != 'all' then ' for grade ' || scale_grade else '' end as for_grade,
    item_count,
    occasion is not null or has_bank or bool_or(is_base) over (partition by scale_id) as has_base,
    case when occasion is null and has_base and (has_bank or not is_base) then anchor_count end as anchor_count,
    case when has_bank then 'the item bank or earlier years' else 'earlier years' end as linked_to
from described
