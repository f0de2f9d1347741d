with anchor_pupils as (
    select
        cohort_id,
        list(struct_pack(position)) as positions
    from {{ ref('anchor_pupils') }}
    group by cohort_id
),

protected as materialized (
    select
        cohort_id,
        anchorline_protect_forms(
            scored.roll, admissions.people, anchor_pupils.positions, earlier.histories, admissions.rules
        ) as found
    from {{ ref('est_trend_cohorts') }} as cohorts
    inner join {{ ref('adm_scored_cohorts') }} as scored using (cohort_id)
    inner join {{ ref('adm_decisions') }} as admissions using (cohort_id)
    left join anchor_pupils using (cohort_id)
    left join {{ earlier_histories('forms') }} as earlier using (cohort_id)
    where cohorts.pupil_count > 0
)

select
    cohort_id,
    unnest(found)  -- noqa: AL03
from protected
