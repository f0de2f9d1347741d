-- depends_on: {{ ref('qa_result_gate') }}

select
    cohorts.subject,
    cohorts.grade,
    cohorts.year,
    cohorts.base_year,
    choices.question,
    choices.choice,
    choices.decided_by,
    -- Rounded, since its last digits would follow single pupils.
    if(
        cohorts.withheld_because is null and isfinite(choices.evidence),
        round(choices.evidence, least(0, 1 - floor(log10(abs(choices.evidence) + 1)))::integer),
        null
    ) as evidence
from {{ linked('choices') }} as choices
inner join {{ ref('est_trend_cohorts') }} as cohorts on choices.cohort_id = cohorts.cohort_id
