with anchor_values as (
    select
        input_values.*,
        placed_cohorts.scale_id,
        coalesce(input_values.year::varchar, input_values.occasion) as sitting
    from {{ ref('qa_values') }} as input_values
    inner join {{ ref('adm_placed_cohorts') }} as placed_cohorts using (cohort_id)
    where input_values.use is distinct from 'unlinked' and input_values.max_score > 1
),

-- Each year's maximum as the files state it: in a long file's column, or in items.csv under that year's name.
stated as (
    select
        anchor_values.scale_id,
        anchor_values.item,
        anchor_values.sitting,
        anchor_values.place,
        coalesce(listed_items.max_score, anchor_values.stated_points) as top_score
    from anchor_values
    left join {{ ref('stg_listed_items') }} as listed_items using (subject, grade, own_name)
),

counts as (
    select
        scale_id,
        cohort_id,
        item,
        sitting,
        score,
        min(place) as place,
        sum(response_count) as response_count
    from anchor_values
    where score > 0 and declared_max_score is null
    group by all
),

tops as (
    select * from counts
    qualify score = max(score) over (partition by cohort_id, item)
),

compared as (
    select
        tops.scale_id,
        tops.item,
        tops.cohort_id as lower_cohort,
        tops.sitting as lower_sitting,
        tops.score as lower_score,
        tops.response_count as top_count,
        counts.cohort_id as higher_cohort,
        counts.sitting as higher_sitting,
        max(counts.score) as higher_score,
        arg_max(counts.place, counts.score) as place,
        sum(counts.response_count) as reaching_count,
        sum(counts.response_count) filter (counts.score > tops.score) as above_count
    from tops
    inner join counts on tops.scale_id = counts.scale_id and tops.item = counts.item and tops.score <= counts.score
    group by all
    having above_count > 0
)

select
    place,
    lower_sitting,
    lower_score,
    higher_sitting,
    higher_score,
    -- A rare top score may miss a year by chance. It has changed if dozens were to be expected, and none came.
    top_count * above_count / reaching_count >= 30
    and above_count * ln(1 + top_count / reaching_count) >= 14 as has_changed
from compared
qualify row_number() over (partition by scale_id, item order by not has_changed, lower_sitting, place) = 1
union all
select
    arg_max(place, (top_score, place)) as place,
    arg_min(sitting, (top_score, sitting)) as lower_sitting,
    min(top_score) as lower_score,
    arg_max(sitting, (top_score, place)) as higher_sitting,
    max(top_score) as higher_score,
    lower_score < higher_score as has_changed
from stated
where top_score is not null and scale_id is not null
group by scale_id, item
