with pupils as (
    select
        scale_id,
        occasion || '_theta' as variable,
        number,
        floor(round(theta, 6) * 2) / 2 as cell,
        weight,
        raw_score,
        theta
    from {{ ref('est_described_pupils') }}
    -- The items were calibrated on those few too, and with these bins would point at their scores.
    where not leaves_out_a_few
    union all
    select
        scale_id,
        'raw_gain' as variable,
        post_number as number,
        raw_gain as cell,
        post_weight as weight,
        raw_gain as raw_score,
        theta_gain as theta
    from {{ ref('pupil_gains') }}
    where is_paired
),

cells as (
    select
        scale_id,
        variable,
        cell,
        sum(count(*)) over (partition by scale_id, variable order by cell)::bigint as running_count
    from pupils
    group by scale_id, variable, cell
),

variables as (
    select
        cells.scale_id,
        scales.subject,
        scales.grade,
        cells.variable,
        settings.min_group_size,
        max(cells.running_count) as total,
        list([cells.running_count] order by cells.cell) as running_counts
    from cells
    inner join {{ ref('tidy_scales') }} as scales on cells.scale_id = scales.scale_id
    inner join {{ ref('adm_series') }} as settings
        on scales.subject = settings.subject and scales.grade = settings.grade
    group by all
),

-- A bin closes as soon as it is large enough, provided that the pupils above it are too.
closings as (
    select
        * exclude (running_counts),
        list_reduce(  -- noqa: PRS
            running_counts,
            lambda ends, next: if(least(next[1] - ends[-1], total - next[1]) >= min_group_size, ends || next, ends),
            [0::bigint]
        ) as ends
    from variables
    where total >= min_group_size
)

select
    closings.subject,
    closings.grade,
    pupils.*,
    len(list_filter(closings.ends, lambda closing: closing < cells.running_count))::integer - 1 as bin  -- noqa: RF02
from closings
inner join cells using (scale_id, variable)
inner join pupils using (scale_id, variable, cell)
