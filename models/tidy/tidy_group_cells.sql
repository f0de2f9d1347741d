with cohorts as (
    select
        cohorts.cohort_id,
        cohorts.input_key,
        settings.groups,
        settings.min_group_size
    from {{ pending('cohorts') }} as cohorts
    inner join {{ ref('adm_series') }} as settings using (subject, grade)
),

cells as (
    select cells.* from {{ ref('tidy_cells') }} as cells semi join cohorts using (cohort_id)
),

cohort_columns as (
    select distinct
        cohort_id,
        unnest(map_keys(labels)) as column_name
    from cells
),

cell_values as (
    select
        cells.cohort_id,
        cells.cell_id,
        cells.took_part,
        cohort_columns.column_name,
        cells.labels[cohort_columns.column_name] as value
    from cells
    inner join cohort_columns using (cohort_id)
),

value_sizes as (
    select
        cohort_id,
        column_name,
        value,
        sum(took_part) as pupil_count
    from cell_values
    group by all
),

-- Blanks that are too few to show cost a whole group as cover, so they join the largest if they cannot move it.
blank_labels as (
    select
        value_sizes.cohort_id,
        value_sizes.column_name,
        if(
            sum(value_sizes.pupil_count) filter (value_sizes.value is null) < least(
                any_value(cohorts.min_group_size),
                max(value_sizes.pupil_count) filter (value_sizes.value is not null) / 100
            ),
            first(value_sizes.value order by value_sizes.pupil_count desc, value_sizes.value asc)
            filter (value_sizes.value is not null),
            null
        ) as largest_value
    from value_sizes
    inner join cohorts using (cohort_id)
    group by all
),

labelled_cells as (
    select
        cohort_id,
        cell_values.cell_id,
        map(list(column_name), list(coalesce(cell_values.value, blank_labels.largest_value, '(blank)'))) as labels
    from cell_values
    inner join blank_labels using (cohort_id, column_name)
    group by all
),

groupings as (
    select distinct
        cohort_id,
        input_key,
        unnest(groups) as column_names
    from cohorts
)

select
    cohort_id,
    'all' as group_type,
    'all' as group_value,
    cells.cell_id,
    cohorts.input_key
from cells
inner join cohorts using (cohort_id)
union all
select
    cohort_id,
    array_to_string(groupings.column_names, ' | ') as group_type,
    if(
        len(groupings.column_names) = 1,
        labelled_cells.labels[groupings.column_names[1]],
        -- Doubling the bars inside values keeps two combinations from getting one label.
        array_to_string(
            list_transform(
                groupings.column_names, lambda name: replace(labelled_cells.labels[name], '|', '||')  -- noqa: RF02
            ),
            ' | '
        )
    ) as group_value,
    labelled_cells.cell_id,
    groupings.input_key
from labelled_cells
inner join groupings using (cohort_id)
where list_has_all(map_keys(labelled_cells.labels), groupings.column_names)
