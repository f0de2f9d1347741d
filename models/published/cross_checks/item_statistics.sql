{{ per_release() }}

with fits as (
    select
        cohort_id,
        unnest(items, recursive := true)  -- noqa: AL03
    from {{ ref('cohort_fits') }}
),

statistics as (
    select
        cohorts.subject,
        cohorts.grade,
        cohort_items.item,
        cohorts.year,
        cohort_items.pupil_count,
        cohort_items.share_correct,
        fits.item_rest_correlation,
        fits.rmsd,
        case
            when cohorts.scale_id is null then 'unlinked'
            when excluded.item is not null then 'excluded'
            else 'used'
        end as status,
        excluded.reason,
        cohort_items.pupil_count < cohorts.min_group_size as is_suppressed
    from {{ ref('cohort_items') }} as cohort_items
    inner join {{ ref('trend_cohorts') }} as cohorts using (cohort_id)
    left join fits using (cohort_id, item)
    left join {{ ref('excluded_items') }} as excluded using (cohort_id, item)
)

select
    subject,
    grade,
    item,
    year,
    if(is_suppressed, null, pupil_count)::integer as pupil_count,
    if(is_suppressed, null, share_correct) as share_correct,
    if(is_suppressed, null, item_rest_correlation) as item_rest_correlation,
    if(is_suppressed, null, rmsd) as rmsd,
    status,
    -- A reason such as "no variation" would tell what those few pupils scored.
    if(is_suppressed, 'too few responses to show', reason) as reason
from statistics
