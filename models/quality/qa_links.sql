with placed_cohorts as (
    select * from {{ ref('adm_placed_cohorts') }}
    where scale_id is not null
),

banked as (
    select
        subject,
        grade as scale_grade,
        base_year,
        item,
        min(coalesce(first_year, 0)) as first_year
    from {{ ref('tidy_bank_items') }}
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
    from {{ ref('adm_item_totals') }} as item_totals
    inner join placed_cohorts using (cohort_id)
    inner join {{ ref('stg_series_items') }} as series_items using (subject, grade, item)
    left join banked using (subject, scale_grade, base_year, item)
    where coalesce(series_items.use, 'yes') != 'no'
),

histories as (
    select
        *,
        min(year) over (partition by scale_id, grade, item) as first_year
    from usable
),

-- A grade on others' scale can use what they have answered by the same year.
hosted as (
    select
        guest.cohort_id,
        guest.item,
        true as is_hosted
    from usable as guest
    inner join usable as host on guest.scale_id = host.scale_id and guest.item = host.item
    where list_contains(guest.host_grades, host.grade) and host.may_link and host.year <= guest.year
    group by all
),

counted as (
    select
        cohort_id,
        count(*) as item_count,
        count(*) filter (
            own.may_link and (own.year > own.first_year or own.year >= own.banked_from or hosted.is_hosted)
        ) as anchor_count
    from histories as own
    left join hosted using (cohort_id, item)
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
    inner join {{ ref('qa_study') }} as study on study.is_all_read
)

select
    series,
    coalesce(year::varchar, occasion) as sitting,
    source,
    base_year,
    case when scale_grade != 'all' then ' for grade ' || scale_grade else '' end as for_grade,
    item_count,
    occasion is null and list_contains(host_grades, grade) as is_own_host,
    occasion is not null or has_bank or is_own_host or bool_or(is_base) over (partition by scale_id) as has_base,
    if(occasion is null and has_base and not is_own_host and (has_bank or not is_base), anchor_count, null)
        as anchor_count,
    case
        when len(host_grades) > 0 then 'grade ' || host_grades[1]
        when has_bank then 'the item bank or earlier years'
        else 'earlier years'
    end as linked_to
from described
