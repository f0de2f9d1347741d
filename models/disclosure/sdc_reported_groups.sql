with groups as (
    select
        cohort_id,
        unnest(groups, recursive := true)  -- noqa: AL03
    from {{ ref('sdc_protected_cohorts') }}
),

released_as_final as (
    select
        subject,
        grade,
        year
    from {{ released('scale_trends') }}
    where group_type = 'all' and not is_provisional
)

select
    groups.*,
    subject,
    grade,
    year,
    settings.min_group_size,
    cohorts.is_provisional and released_as_final.year is null as is_provisional
from groups
inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
inner join {{ ref('adm_series') }} as settings using (subject, grade)
left join released_as_final using (subject, grade, year)
-- Even a hidden group has its label published, which would describe the few pupils that a bank can score.
where
    groups.group_type = 'all' or cohorts.pupil_count >= settings.min_group_size
    or (subject, grade, year) in (
        select (shown.subject, shown.grade, shown.year) from {{ released('scale_trends') }} as shown
        where shown.group_type <> 'all'
    )
