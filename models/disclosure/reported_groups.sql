{{ per_release() }}

with groups as (
    select
        cohort_id,
        subject,
        grade,
        year,
        group_type,
        group_value,
        protected.treatment,
        protected.exempt,
        protected.absent,
        settings.min_group_size,
        settings.scale_sd,
        counted.pupil_count,
        released.pupil_count as released_count,
        6 * abs(1 - released.pupil_count / counted.pupil_count) as late_pupils_reach,  -- in SDs, like `distance`
        -- A year that was released as final stays final.
        cohorts.is_provisional
        and bool_and(released.is_provisional is not false) over (partition by cohort_id) as is_provisional,
        released.estimate - draft.estimate as shift,
        if(
            released.status = draft.status,
            coalesce(greatest(abs(released.estimate - draft.estimate), abs(released.sd - draft.sd)), 0),
            'infinity'::double
        ) / settings.scale_sd as distance
    from {{ ref('protected_groups') }} as protected
    inner join {{ ref('cohort_groups') }} as counted using (cohort_id, group_type, group_value)
    inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
    inner join {{ ref('series_settings') }} as settings using (subject, grade)
    left join {{ ref('draft_scale_trends') }} as draft using (subject, grade, year, group_type, group_value)
    left join {{ released('scale_trends') }} as released using (subject, grade, year, group_type, group_value)
),

-- Released figures would be wrong once the scores or the scale have changed. That shows in a whole cohort that moves
-- further than its late pupils could take it, or in most kept groups moving further than a better link could.
cohort_moves as (
    select
        cohort_id,
        bool_or(group_type = 'all' and distance > 0.01 + late_pupils_reach)
        or sum(if(distance > 0.1 + late_pupils_reach, pupil_count, -pupil_count))
        filter (treatment = 'kept') > 0 as is_rescored,
        median(shift) filter (treatment = 'kept') as common_shift
    from groups
    group by cohort_id
),

-- It also shows in one group that moves alone, with no late pupil.
treated as (
    select
        groups.* replace (
            if(
                groups.treatment = 'kept' and (
                    moves.is_rescored
                    or (
                        groups.pupil_count = groups.released_count
                        and abs(groups.shift - moves.common_shift) > 0.05 * groups.scale_sd
                    )
                ),
                'published',
                groups.treatment
            ) as treatment
        )
    from groups
    inner join cohort_moves as moves using (cohort_id)
)

select
    cohort_id,
    subject,
    grade,
    year,
    group_type,
    group_value,
    treatment,
    is_provisional,
    min_group_size,
    case treatment when 'published' then pupil_count when 'kept' then released_count end as pupil_count,
    released_count,
    exempt,
    absent,
    if(treatment = 'kept', shift, 0) as shift
from treated
