-- noqa: disable=AM04
-- A change and one of its two means give the other mean, so it is the difference of the means that are shown.
with changes as (
    select
        draft.*,
        earlier.treatment as earlier_treatment,
        later.treatment as later_treatment,
        later.pupil_count as shown_count,
        earlier.is_provisional or later.is_provisional as is_provisional,
        later.shift - earlier.shift as shift
    from {{ ref('draft_scale_changes') }} as draft
    inner join {{ ref('reported_groups') }} as earlier
        on
            draft.from_cohort_id = earlier.cohort_id
            and draft.group_type = earlier.group_type and draft.group_value = earlier.group_value
    inner join {{ ref('reported_groups') }} as later
        on
            draft.to_cohort_id = later.cohort_id
            and draft.group_type = later.group_type and draft.group_value = later.group_value
),

shifted as (
    select
        * replace (
            estimate + shift as estimate,
            ci_lower + shift as ci_lower,
            ci_upper + shift as ci_upper,
            shown_count as pupil_count,
            if(
                shift = 0, p_value, anchorline_t_p_value((estimate + shift) / standard_error, degrees_of_freedom)
            ) as p_value
        )
    from changes
)

select
    shifted.*,
    case
        when 'suppressed' in (shifted.earlier_treatment, shifted.later_treatment) then 'suppressed'
        when
            'kept' in (shifted.earlier_treatment, shifted.later_treatment)
            and abs(shifted.estimate - released.estimate) <= 0.005
            then 'kept'
        else 'published'
    end as treatment
from shifted
left join {{ released('scale_changes') }} as released
    using (subject, grade, from_year, to_year, group_type, group_value)
