{{ per_release() }}
-- depends_on: {{ ref('result_gate') }}

with anchors as (
    select
        subject,
        grade,
        item,
        year,
        checks.displacement,
        checks.standard_error,
        checks.freed_because,
        released.displacement as released_displacement,
        released.standard_error as released_error,
        statistics.pupil_count is not null as is_shown,
        statistics.is_kept
        and {{ has_hardly_moved('checks', 'displacement', 'standard_error') }} as keeps_released
    from {{ linked('anchors') }} as checks
    inner join {{ ref('cohorts') }} using (cohort_id)
    inner join {{ ref('item_statistics') }} as statistics using (subject, grade, item, year)
    left join {{ released('anchor_drift') }} as released using (subject, grade, item, year)
)

select
    subject,
    grade,
    item,
    year,
    case when keeps_released then released_displacement when is_shown then displacement end as displacement,
    case when keeps_released then released_error when is_shown then standard_error end as standard_error,
    if(freed_because is null, 'kept', 'freed') as decision,
    freed_because as reason,
    case
        when not is_shown then 'suppressed'
        when displacement is null then 'not_held'
        else 'published'
    end as status
from anchors
