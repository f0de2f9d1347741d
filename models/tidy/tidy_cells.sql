with cells as (
    select
        cohort_id,
        unnest(cells, max_depth := 2)  -- noqa: AL03
    from {{ ref('adm_scored_cohorts') }}
),

placed_cohorts as (
    select * from {{ ref('adm_placed_cohorts') }}
),

labels as (
    select
        cells.cohort_id,
        cells.cell_id,
        placed_cohorts.subject,
        placed_cohorts.grade,
        placed_cohorts.year,
        unnest(cells.group_columns) as group_column,
        unnest(cells.labels) as label
    from cells
    inner join placed_cohorts using (cohort_id)
),

-- Labels that differ only in letter case are spelled as in their first year, which a new year cannot change.
spelled as (
    select
        cohort_id,
        cell_id,
        group_column,
        first(label) over (partition by subject, grade, group_column, lower(label) order by year, label) as label
    from labels
),

labelled as (
    select
        cohort_id,
        cell_id,
        map_from_entries(list((group_column, label) order by group_column)) as labels
    from spelled
    group by cohort_id, cell_id
)

select
    cells.cohort_id,
    cells.cell_id,
    coalesce(labelled.labels, map()) as labels,
    cells.took_part,
    cells.exempt,
    cells.absent
from cells
left join labelled using (cohort_id, cell_id)
