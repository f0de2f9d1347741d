with cohort_inputs as (
    select * from {{ ref('stg_cohort_inputs') }}
),

scored_cohorts as (
    select * from {{ ref('adm_scored_cohorts') }}
),

series_settings as (
    select * from {{ ref('adm_series') }}
),

placed as (
    select
        cohort_inputs.cohort_id,
        cohort_inputs.subject,
        cohort_inputs.grade,
        cohort_inputs.year,
        cohort_inputs.occasion,
        cohort_inputs.source,
        scored_cohorts.input_key,
        scored_cohorts.pupil_count,
        series_settings.host_grades,
        coalesce(cohort_inputs.year > series_settings.final_through, false) as is_provisional,
        list_max(
            list_filter(series_settings.base_years, lambda base: base <= cohort_inputs.year)  -- noqa: RF02
        ) as base_year,
        case
            when cohort_inputs.occasion is null then coalesce(series_settings.scale_grade, cohort_inputs.grade)
            else cohort_inputs.grade
        end as scale_grade
    from cohort_inputs
    inner join scored_cohorts using (cohort_id)
    inner join series_settings using (subject, grade)
)

select
    *,
    case
        when base_year is not null or occasion is not null
            then {{ hash_of('lower(subject), lower(scale_grade), base_year') }}
    end as scale_id
from placed
