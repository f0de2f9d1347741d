with cohorts as (
    select
        cohorts.cohort_id,
        cohorts.input_key,
        settings.min_group_size
    from {{ pending('cohorts') }} as cohorts
    inner join {{ ref('series_settings') }} as settings using (subject, grade)
)

select
    cohort_id,
    group_cells.group_type,
    group_cells.group_value,
    sum(cells.took_part)::integer as pupil_count,
    sum(cells.exempt)::integer as exempt,
    sum(cells.absent)::integer as absent,
    if(sum(cells.took_part) >= any_value(cohorts.min_group_size), 'published', 'suppressed') as status,
    cohorts.input_key
from {{ ref('group_cells') }} as group_cells
inner join {{ ref('cells') }} as cells using (cohort_id, cell_id)
inner join cohorts using (cohort_id)
group by cohort_id, group_cells.group_type, group_cells.group_value, cohorts.input_key
