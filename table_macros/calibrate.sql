with steps as (
    select
        uses.cohort_id,
        list(
            struct_pack(steps.item, steps.step, steps.discrimination, steps.difficulty, steps.guessing)
            order by steps.item, steps.step
        ) as items
    from {{ linked('uses') }} as uses
    inner join {{ ref('cohorts') }} as first_use on uses.scale_id = first_use.scale_id and uses.since = first_use.year
    inner join {{ linked('steps') }} as steps on first_use.cohort_id = steps.cohort_id and uses.item = steps.item
    group by uses.cohort_id
)

select
    trends.*,
    steps.items,
    array(
        select checks.item from {{ linked('anchors') }} as checks
        where checks.cohort_id = trends.cohort_id and checks.freed_because is not null
        order by checks.item
    ) as freed_anchors,
    array(
        select excluded.item from {{ linked('excluded') }} as excluded
        where excluded.cohort_id = trends.cohort_id
        order by excluded.item
    ) as excluded_items
from {{ ref('est_scale_trends') }} as trends
inner join steps on trends.cohort_id = steps.cohort_id
