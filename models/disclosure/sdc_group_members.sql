select
    cohort_id,
    group_cells.group_type,
    group_cells.group_value,
    list_sort(list(cell_id)) as cell_ids,
    sum(cells.took_part)::integer as pupil_count
from {{ ref('tidy_group_cells') }} as group_cells
inner join {{ ref('tidy_cells') }} as cells using (cohort_id, cell_id)
group by all
