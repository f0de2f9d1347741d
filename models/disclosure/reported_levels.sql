{{ per_release() }}

with shares as (
    select
        draft.cohort_id,
        group_type,
        group_value,
        any_value(draft.pupil_count) as pupil_count,
        max(draft.estimate) as largest_share,
        bool_or(released.status = 'suppressed') is true as was_hidden,
        sum(released.estimate) as released_total,
        -- Default cuts follow a provisional base year, so they may move a little and still mean the same.
        bool_and(
            released.status is not null
            and coalesce(abs(released.lower_cut - draft.lower_cut), 0) < 0.05 * settings.scale_sd
        ) as has_released_cuts
    from {{ ref('draft_level_shares') }} as draft
    inner join {{ ref('series_settings') }} as settings using (subject, grade)
    left join {{ released('level_shares') }} as released using (subject, grade, year, group_type, group_value, level)
    group by all
),

groups as (
    select
        cohort_id,
        group_type,
        group_value,
        groups.min_group_size,
        groups.pupil_count,
        groups.is_provisional,
        scores.level_shares,
        -- With other cuts there is nothing to keep, and nothing for a reader to compare with.
        if(
            groups.treatment = 'kept' and (not shares.has_released_cuts or shares.released_total < 1 - 1e-6),
            'published',
            groups.treatment
        ) as level_treatment,
        level_treatment = 'suppressed' as is_suppressed,
        -- Showing shares that have hardly changed since they were hidden would open up the last release.
        shares.was_hidden and shares.has_released_cuts
        and (abs(shares.pupil_count - groups.released_count) < groups.min_group_size) is true as stays_hidden,
        -- A kept group shows its released shares, and hiding them now would point at its late pupils.
        if(
            level_treatment = 'kept' and not shares.was_hidden,
            0,
            coalesce(greatest(shares.largest_share, scores.largest_level_share), 0)
        ) as largest_share
    from {{ ref('reported_groups') }} as groups
    inner join shares using (cohort_id, group_type, group_value)
    left join {{ ref('group_score_summaries') }} as scores using (cohort_id, group_type, group_value)
),

revealing_cohorts as (
    select
        cohort_id,
        min_group_size,
        list(struct_pack(level_shares, largest_share, is_suppressed, stays_hidden) order by group_type, group_value)
            as groups
    from groups
    group by all
    -- This only spares the other cohorts a call. The UDF holds the rule.
    having count(level_shares) > 0 and bool_or(is_suppressed or largest_share > 0.89)
),

members as (
    {{ group_members('revealing_cohorts') }}
),

cell_counts as (
    select
        cohort_id,
        list(took_part order by cell_id) as counts
    from {{ ref('cells') }}
    group by cohort_id
),

covered as materialized (
    select
        cohort_id,
        anchorline_hide_levels(members.members, cell_counts.counts, cohorts.groups, cohorts.min_group_size) as groups
    from revealing_cohorts as cohorts
    inner join members using (cohort_id)
    inner join cell_counts using (cohort_id)
),

hidden as (
    select
        cohort_id,
        unnest(groups, recursive := true)  -- noqa: AL03
    from covered
)

select
    cohort_id,
    group_type,
    group_value,
    groups.pupil_count,
    groups.is_provisional,
    if(hidden.cohort_id is null, groups.level_treatment, 'suppressed') as treatment
from groups
left join hidden using (cohort_id, group_type, group_value)
