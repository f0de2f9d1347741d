{{ per_release() }}

with fits as (
    select
        cohort_id,
        unnest(forms, recursive := true)  -- noqa: AL03
    from {{ ref('cohort_fits') }}
),

present as (
    select
        cohorts.subject,
        cohorts.grade,
        cohorts.year,
        forms.form,
        if(forms.pupil_count >= cohorts.min_group_size, forms.pupil_count, null)::integer as pupil_count,
        fits.item_count,
        fits.share_missing,
        fits.m2,
        fits.df,
        fits.rmsea,
        fits.srmsr,
        coalesce(cohorts.withheld_because, fits.status, 'not_estimable') as status
    from {{ ref('forms') }} as forms
    inner join {{ ref('trend_cohorts') }} as cohorts using (cohort_id)
    left join fits using (cohort_id, form)
)

{{ kept_for_few(
    'model_fit',
    keys=['subject', 'grade', 'year', 'form', 'item_count'],
    together=['subject', 'grade', 'year'],
    is_near='abs(proposed.srmsr - released.srmsr) < 0.002'
) }}
