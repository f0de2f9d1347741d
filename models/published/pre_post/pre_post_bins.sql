with shown as (
    select
        scale_id,
        variable,
        unnest(pupils, recursive := true)  -- noqa: AL03
    from {{ ref('sdc_protected_bins') }}
),

bins as (
    select
        pupils.subject,
        pupils.grade,
        variable,
        min(pupils.cell) as first_cell,
        count(*)::integer as pupil_count,
        weighted_avg(pupils.raw_score, pupils.weight) as raw_mean,
        weighted_avg(pupils.theta, pupils.weight) as theta_mean
    from shown
    inner join {{ ref('est_binned_pupils') }} as pupils using (scale_id, variable, number)
    group by pupils.subject, pupils.grade, variable, shown.bin
)

select
    subject,
    grade,
    variable,
    (row_number() over rising)::integer as bin,
    -- The outer bins are open, since their ends would be single pupils' scores.
    if(bin > 1, first_cell, null) as lower_bound,
    lead(first_cell) over rising as upper_bound,
    pupil_count,
    raw_mean,
    theta_mean
from bins
window rising as (partition by subject, grade, variable order by first_cell, theta_mean)
