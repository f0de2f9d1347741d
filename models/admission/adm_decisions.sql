with cohorts as (
    select
        roster_id,
        subject,
        grade,
        year,
        { 'minimum': min_group_size, 'struck_out': struck_out } as rules,
        unnest(cohorts, max_depth := 2)  -- noqa: AL03
    from {{ ref('adm_rosters') }}
)

select
    *,
    len(waiting) as waiting_count
from cohorts
