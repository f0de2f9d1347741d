{{ per_release() }}

with shares as (
    select
        cohorts.subject,
        cohorts.grade,
        anchors.item,
        cohorts.year,
        cohorts.base_year,
        statistics.pupil_count,
        statistics.share_correct,
        statistics.pupil_count is not null as is_shown
    from {{ ref('anchor_items') }} as anchors
    inner join {{ ref('trend_cohorts') }} as cohorts using (subject, grade, scale_id)
    inner join {{ ref('item_statistics') }} as statistics using (subject, grade, item, year)
)

select
    subject,
    grade,
    item,
    year,
    base_year,
    min(year) filter (where is_shown) over one_anchor as first_year,
    share_correct,
    share_correct - arg_min(share_correct, year) over one_anchor as change_since_first,
    pupil_count,
    if(is_shown, 'published', 'suppressed') as status
from shares
window one_anchor as (partition by subject, grade, base_year, item)
