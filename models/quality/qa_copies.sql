with export_parts as (
    select * from {{ ref('stg_export_parts') }}
),

score_counts as (
    select
        staged,
        item,
        symbol,
        sum(response_count) as response_count
    from {{ ref('stg_export_values') }}
    group by all
),

item_counts as (
    select
        staged,
        item,
        list((symbol, response_count) order by symbol) as counts,
        max(response_count) * (1 - max(response_count) / sum(response_count)) as variance
    from score_counts
    group by all
),

-- Counts survive a change of format or row order. `surprise` is -ln of the chance that other pupils match them all.
part_counts as (
    select
        staged,
        {{ hash_of('list((item, counts) order by item)') }} as counts,
        sum(ln(1 + 4 * pi() * variance) / 2) as surprise
    from item_counts
    group by staged
),

summaries as (
    select
        export_parts.*,
        part_counts.counts,
        part_counts.surprise
    from export_parts
    inner join part_counts using (staged)
)

select
    later.source,
    min(earlier.source) as copy_of
from summaries as later
left join summaries as earlier
    on
        later.counts = earlier.counts and later.source > earlier.source
        and case
            -- With ids, it is the pupils who are found twice.
            when later.cohort_id = earlier.cohort_id and later.has_ids and earlier.has_ids then false
            when later.file != earlier.file and later.fingerprint = earlier.fingerprint then later.pupil_count > 2
            else later.cohort_id = earlier.cohort_id and later.surprise > 25
        end
group by later.source
