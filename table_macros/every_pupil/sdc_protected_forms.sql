select
    cohort_id,
    list(struct_pack(anchor_pupils.position)) filter (anchor_pupils.position is not null) as anchor_pupils
from {{ ref('cohorts') }}
left join {{ ref('anchor_pupils') }} as anchor_pupils using (cohort_id)
group by cohort_id
