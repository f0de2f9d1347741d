with recursive cells as (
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

-- Each row holds for the years since the code last changed. One without a year holds for all that are left.
changes as (
    select
        *,
        coalesce(lag(from_year) over (partition by type_code, code order by from_year), 0) as since
    from {{ ref('stg_group_codes') }}
    where becomes is not null
),

codes as (
    select
        *,
        {{ plain_code('group_column') }} as type_code,
        {{ plain_code('label') }} as code
    from (select distinct group_column, label, coalesce(year, 0) as year from labels) as used  -- noqa: ST05,LT09
),

paths as (
    select
        *,
        year as reached,
        label as becomes,
        0 as step
    from codes
    union all
    select
        paths.* replace (
            changes.new_code as code,
            coalesce(changes.from_year, paths.reached) as reached,
            changes.becomes as becomes,
            paths.step + 1 as step
        )
    from paths
    inner join changes on paths.type_code = changes.type_code and paths.code = changes.code
    where paths.reached >= changes.since and paths.reached < coalesce(changes.from_year, 9999) and paths.step < 50
),

-- Today's code for each earlier one, spelled as the exports spell it.
merged as (
    select
        paths.group_column,
        paths.label,
        paths.year,
        arg_max(coalesce(used.label, paths.becomes), (paths.step, used.year)) as becomes
    from paths
    left join codes as used on paths.group_column = used.group_column and paths.code = used.code
    where paths.step > 0
    group by all
),

current_labels as (
    select labels.* replace (coalesce(merged.becomes, labels.label) as label)
    from labels
    left join merged
        on
            labels.group_column = merged.group_column and labels.label = merged.label
            and coalesce(labels.year, 0) = merged.year
),

-- Labels that differ only in letter case are spelled as in their first year, which a new year cannot change.
spelled as (
    select
        cohort_id,
        cell_id,
        group_column,
        first(label) over (partition by subject, grade, group_column, lower(label) order by year, label) as label
    from current_labels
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
