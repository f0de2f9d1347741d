with form_items as (
    select * from {{ ref('qa_form_items') }}
),

turns as (
    select
        series,
        sitting,
        source,
        count(distinct item) filter (turn >= 2) as item_count,
        array_to_string(list_distinct(arg_max(item, turn, 3) filter (turn >= 2)), ', ') as examples,
        -- One item beyond doubt, or many that point the same way.
        max(turn) >= 6 or (item_count >= 4 and avg((turn >= 2)::integer) >= 0.2) as is_like_options
    from form_items
    where turn is not null and declared_max_score is null
    group by cohort_id, series, sitting, source
)

select * from turns  -- noqa: AM07
union all by name
select distinct
    later.series,
    later.sitting,
    later.item,
    later.twin
from form_items as later
inner join form_items as earlier
    on later.cohort_id = earlier.cohort_id and later.form = earlier.form and later.twin = earlier.item
where later.use is distinct from 'yes' or earlier.use is distinct from 'yes'
