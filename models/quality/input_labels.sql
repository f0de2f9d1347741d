with labels as (
    select
        {{ series_name('placed_cohorts') }} as series,
        placed_cohorts.cohort_id,
        unnest(map_keys(cells.labels)) as group_column,
        unnest(map_values(cells.labels)) as label
    from {{ ref('cells') }} as cells
    inner join {{ ref('placed_cohorts') }} as placed_cohorts using (cohort_id)
)

-- A spreadsheet strips the zeros from 0301. Two spellings in one cohort may be meant; one in each is a split group.
select
    series,
    group_column,
    max(label) as one_label,
    min(label) as other_label,
    count(distinct cohort_id || label) > count(distinct cohort_id) as is_meant
from labels
where regexp_full_match(label, '\d+')
group by series, group_column, ltrim(label, '0')
having count(distinct label) > 1
