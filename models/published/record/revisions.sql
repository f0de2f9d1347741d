{{ per_release() }}
-- depends_on: {{ ref('revision_gate') }}

with revisions as (
    select * from {{ released('revisions') }}
    union all by name
    select
        moved.*,
        plan.release_id,
        plan.reason
    from {{ ref('moved_figures') }} as moved
    cross join {{ ref('release_plan') }} as plan
),

-- What is hidden now is not repeated here, although an earlier release showed it.
screened as (
    select
        revisions.*,
        -- A withdrawn figure's old value is shown only if its whole group is gone.
        groups.treatment = 'suppressed' or (groups.treatment is not null and revisions.new_value is null) as is_hidden
    from revisions
    left join {{ ref('reported_groups') }} as groups using (subject, grade, year, group_type, group_value)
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
    if(is_hidden, null, old_value) as old_value,
    if(is_hidden, null, new_value) as new_value,
    reason
from screened
