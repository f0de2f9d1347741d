-- depends_on: {{ ref('qa_result_gate') }}

select
    cohorts.subject,
    cohorts.grade,
    cohorts.scale_id,
    uses.item,
    min(cohorts.year) as first_year,
    max(cohorts.year) as last_year,
    count(*)::integer as year_count,
    list(cohorts.year order by cohorts.year) as years
from {{ linked('uses') }} as uses
inner join {{ ref('cohorts') }} as cohorts on uses.cohort_id = cohorts.cohort_id
inner join {{ ref('adm_series') }} as series on cohorts.subject = series.subject and cohorts.grade = series.grade
group by cohorts.subject, cohorts.grade, cohorts.scale_id, uses.item, uses.since, series.anchor_min_years
having year_count >= series.anchor_min_years
