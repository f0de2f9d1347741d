with variables as (
    select
        scale_id || ' ' || variable as cohort_id,
        scale_id,
        subject,
        grade,
        variable,
        list(struct_pack(number, bin)) as pupils
    from {{ ref('est_binned_pupils') }}
    group by all
),

protected as materialized (
    select
        cohort_id,
        variables.scale_id,
        variables.variable,
        anchorline_protect_bins(
            variables.pupils, earlier.histories, { 'minimum': rosters.min_group_size, 'struck_out': rosters.struck_out }
        ) as found
    from variables
    inner join {{ ref('adm_rosters') }} as rosters using (subject, grade)
    left join {{ earlier_histories('bins') }} as earlier using (cohort_id)
    where rosters.year is null
)

select
    * exclude (found),
    unnest(found)  -- noqa: AL03
from protected
