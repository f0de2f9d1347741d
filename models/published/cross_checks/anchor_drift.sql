{{ per_release() }}
-- depends_on: {{ ref('result_gate') }}

with anchors as (
    select
        cohorts.subject,
        cohorts.grade,
        cohorts.year,
        checks.*,
        cohort_items.pupil_count >= cohorts.min_group_size as is_shown
    from {{ linked('anchors') }} as checks
    inner join {{ ref('trend_cohorts') }} as cohorts on checks.cohort_id = cohorts.cohort_id
    inner join {{ ref('cohort_items') }} as cohort_items
        on checks.cohort_id = cohort_items.cohort_id and checks.item = cohort_items.item
)

select
    subject,
    grade,
    item,
    year,
    if(is_shown, displacement, null) as displacement,
    if(is_shown, standard_error, null) as standard_error,
    if(freed_because is null, 'kept', 'freed') as decision,
    freed_because as reason,
    case
        when not is_shown then 'suppressed'
        when displacement is null then 'not_held'
        else 'published'
    end as status
from anchors
