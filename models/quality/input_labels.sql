with labels as (
    select
        placed_cohorts.subject,
        placed_cohorts.grade,
        placed_cohorts.cohort_id,
        unnest(map_keys(cells.labels)) as group_column,
        unnest(map_values(cells.labels)) as label
    from {{ ref('cells') }} as cells
    inner join {{ ref('placed_cohorts') }} as placed_cohorts using (cohort_id)
)

-- A spreadsheet strips the zeros from 0301. Two spellings in one cohort may be meant; one in each is a split group.
select
    {{ series_name('labels') }} as series,
    group_column,
    max(label) as label,
    min(label) as other_label,
    count(distinct (cohort_id, label)) > count(distinct cohort_id) as is_meant
from labels
where regexp_full_match(label, '\d+')
group by subject, grade, group_column, ltrim(labels.label, '0')
having count(distinct labels.label) > 1
