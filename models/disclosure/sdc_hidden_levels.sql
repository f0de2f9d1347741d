with model_shares as (
    select
        cohort_id,
        group_type,
        group_value,
        max(estimate) as largest_share
    from {{ ref('est_group_figures') }}
    where figure = 'level'
    group by all
),

cuts as (
    select
        cohort_id,
        min_group_size,
        {{ hash_of('levels, scale_mean, scale_sd, base_year') }} as cuts_key
    from {{ ref('est_trend_cohorts') }}
),

hidden_before as (
    select
        cohort_id,
        cuts.cuts_key,
        groups.set_number
    from {{ ref('sdc_reported_groups') }} as groups
    inner join cuts using (cohort_id)
    inner join {{ released('level_shares') }} as released using (subject, grade, year, group_type, group_value)
    cross join {{ ref('rel_plan') }} as plan
    where plan.is_unrecorded and released.status = 'suppressed' and not groups.is_hidden
    union
    from {{ remembered('ledger_hidden_levels') }}
),

earlier as (
    select
        cohort_id,
        cuts_key,
        list(set_number) as set_numbers
    from hidden_before
    group by all
),

groups as (
    select
        cohort_id,
        group_type,
        group_value,
        scores.level_shares,
        coalesce(greatest(model_shares.largest_share, scores.largest_level_share), 0) as largest_share,
        coalesce(groups.set_number, -1) as set_number
    from {{ ref('est_group_score_summaries') }} as scores
    left join {{ ref('sdc_reported_groups') }} as groups using (cohort_id, group_type, group_value)
    left join model_shares using (cohort_id, group_type, group_value)
),

revealing as (
    select
        cohort_id,
        list(struct_pack(level_shares, largest_share, set_number) order by group_type, group_value) as groups
    from groups
    group by all
    -- This only spares the other cohorts a call. The UDF holds the rule.
    having bool_or(set_number < 0 or largest_share > 0.89) or cohort_id in (select earlier.cohort_id from earlier)
),

covered as materialized (
    select
        cohort_id,
        cuts_key,
        anchorline_hide_levels(protected.members, protected.pupils, revealing.groups, protected.histories, {
            'minimum': cuts.min_group_size,
            'earlier_set_count': protected.earlier_set_count,
            'were_hidden': earlier.set_numbers
        }) as groups
    from revealing
    inner join {{ ref('sdc_protected_cohorts') }} as protected using (cohort_id)
    inner join cuts using (cohort_id)
    left join earlier using (cohort_id, cuts_key)
)

select
    cohort_id,
    cuts_key,
    unnest(groups, recursive := true)  -- noqa: AL03
from covered
