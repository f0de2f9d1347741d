with cohorts as (
    select
        subject,
        grade,
        year,
        pupil_count,
        is_provisional,
        lag(pupil_count) over (partition by subject, grade order by year) as earlier_count
    from {{ ref('cohorts') }}
    where year is not null
    qualify year = max(year) over (partition by subject, grade)
)

select cohorts.*
from cohorts
anti join {{ released('participation') }} using (subject, grade, year)
where cohorts.is_provisional and cohorts.pupil_count < 0.95 * cohorts.earlier_count
