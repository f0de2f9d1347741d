-- An anchor that was freed is listed in all its years, since this is where its move shows.
with anchors as (
    select
        subject,
        grade,
        scale_id,
        item
    from {{ ref('anchor_items') }}
    union
    select
        cohorts.subject,
        cohorts.grade,
        cohorts.scale_id,
        checks.item
    from {{ linked('anchors') }} as checks
    inner join {{ ref('est_trend_cohorts') }} as cohorts on checks.cohort_id = cohorts.cohort_id
    where checks.freed_because is not null
),

shares as (
    select
        cohorts.subject,
        cohorts.grade,
        anchors.item,
        cohorts.year,
        cohorts.base_year,
        statistics.pupil_count,
        if(chosen.item is null, statistics.share_correct, null) as share_correct,
        case
            when statistics.share_correct is null then 'suppressed'
            when chosen.item is not null then 'adaptive'
            else 'published'
        end as status
    from anchors
    inner join {{ ref('est_trend_cohorts') }} as cohorts using (subject, grade, scale_id)
    inner join {{ ref('item_statistics') }} as statistics using (subject, grade, item, year)
    left join {{ ref('est_items_chosen_by_answers') }} as chosen using (cohort_id, item)
)

select
    subject,
    grade,
    item,
    year,
    base_year,
    min(year) filter (where status = 'published') over one_anchor as first_year,
    share_correct,
    share_correct - arg_min(share_correct, year) over one_anchor as change_since_first,
    pupil_count,
    status
from shares
window one_anchor as (partition by subject, grade, base_year, item)
