-- noqa: disable=AM04
with shares as (
    select
        draft.*,
        groups.treatment as group_treatment,
        groups.is_provisional,
        groups.min_group_size,
        max(draft.estimate) over one_group as largest_share,
        sum(released.estimate) over one_group as released_total,
        -- Default cuts follow a provisional base year, so they may move a little and still mean the same.
        bool_and(
            released.status is not null
            and coalesce(abs(released.lower_cut - draft.lower_cut), 0) < 0.05 * settings.scale_sd
        ) over one_group as has_released_cuts
    from {{ ref('draft_level_shares') }} as draft
    inner join {{ ref('reported_groups') }} as groups using (subject, grade, year, group_type, group_value)
    inner join {{ ref('series_settings') }} as settings using (subject, grade)
    left join {{ released('level_shares') }} as released using (subject, grade, year, group_type, group_value, level)
    window one_group as (partition by draft.cohort_id, draft.group_type, draft.group_value)
)

select
    *,
    case
        when group_treatment = 'kept' and (not has_released_cuts or released_total < 1 - 1e-6) then 'suppressed'
        when
            group_treatment = 'published'
            and {{ places_nearly_everyone('largest_share', 'pupil_count', 'min_group_size') }}
            then 'suppressed'
        else group_treatment
    end as treatment
from shares
