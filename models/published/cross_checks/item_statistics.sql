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
        cohorts.min_group_size
    from {{ ref('cohort_items') }} as cohort_items
    inner join {{ ref('trend_cohorts') }} as cohorts using (cohort_id)
    left join fits using (cohort_id, item)
    left join {{ ref('excluded_items') }} as excluded using (cohort_id, item)
),

compared as (
    select
        statistics.*,
        released as released_row,  -- noqa: RF02
        statistics.pupil_count < statistics.min_group_size as is_suppressed,
        -- The change in a share would be the scores of the few who came or went, unless many were rescored too.
        (
            least(statistics.pupil_count, released.pupil_count) >= statistics.min_group_size
            and abs(statistics.pupil_count - released.pupil_count) between 1 and statistics.min_group_size - 1
            and abs(statistics.share_correct - released.share_correct) * statistics.pupil_count
            < statistics.min_group_size
        ) is true as is_kept
    from statistics
    left join {{ released('item_statistics') }} as released using (subject, grade, item, year)
)

select
    subject,
    grade,
    item,
    year,
    {%- for name in ['pupil_count', 'share_correct', 'item_rest_correlation', 'rmsd'] %}
        case when is_kept then released_row['{{ name }}'] when not is_suppressed then {{ name }} end as {{ name }},
    {%- endfor %}
    status,
    -- A reason such as "no variation" would tell what those few pupils scored.
    if(is_suppressed, 'too few responses to show', reason) as reason,
    is_kept
from compared
