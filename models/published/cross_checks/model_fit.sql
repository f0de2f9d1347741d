with fits as (
    select
        cohort_id,
        unnest(forms, recursive := true)  -- noqa: AL03
    from {{ ref('est_cohort_fits') }}
),

proposed as (
    select
        cohorts.subject,
        cohorts.grade,
        cohorts.year,
        form,
        forms.pupil_count,
        fits.* exclude (cohort_id, form, status),  -- noqa: RF02
        coalesce(cohorts.withheld_because, fits.status, 'not_estimable') as status,
        list_contains(protected.hidden_forms, forms.form_number) as is_hidden
    from {{ ref('forms') }} as forms
    inner join {{ ref('est_trend_cohorts') }} as cohorts using (cohort_id)
    inner join {{ ref('sdc_protected_forms') }} as protected using (cohort_id)
    left join fits using (cohort_id, form)
)

{{ disclosed('proposed') }}
