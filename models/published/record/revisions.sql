-- depends_on: {{ ref('rel_revision_gate') }}

with revisions as (
    select * from {{ released('revisions') }}
    union all by name
    select
        moved.* exclude (is_stale),  -- noqa: RF02
        plan.release_id,
        plan.reason
    from {{ ref('rel_moved_figures') }} as moved
    cross join {{ ref('rel_plan') }} as plan
    where not moved.is_stale
),

-- What is hidden now is not repeated here, although an earlier release showed it.
screened as (
    select
        revisions.*,
        -- A withdrawn figure's old value is shown only if its whole group is gone.
        groups.is_hidden or (groups.is_hidden is not null and revisions.new_value is null) as hides_values
    from revisions
    left join {{ ref('sdc_reported_groups') }} as groups using (subject, grade, year, group_type, group_value)
)

select
    subject,
    grade,
    release_id,
    year,
    table_name,
    group_type,
    group_value,
    detail,
    measure,
    if(hides_values, null, old_value) as old_value,
    if(hides_values, null, new_value) as new_value,
    reason
from screened
