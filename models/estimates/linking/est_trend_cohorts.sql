select
    cohorts.cohort_id,
    cohorts.subject,
    cohorts.grade,
    cohorts.year,
    cohorts.base_year,
    cohorts.scale_id,
    cohorts.pupil_count,
    settings.scale_mean,
    settings.scale_sd,
    settings.percentiles,
    settings.levels,
    settings.min_group_size,
    case
        when cohorts.scale_id is null then 'unlinked'
        when cohorts.pupil_count < settings.min_group_size then 'suppressed'
    end as withheld_because
from {{ ref('cohorts') }} as cohorts
inner join {{ ref('adm_series') }} as settings
    on cohorts.subject = settings.subject and cohorts.grade = settings.grade
where cohorts.year is not null
