-- depends_on: {{ ref('qa_result_gate') }}

select
    cohorts.subject,
    cohorts.grade,
    item,
    cohorts.year,
    if(sets.is_hidden, null, checks.displacement) as displacement,
    if(sets.is_hidden, null, checks.standard_error) as standard_error,
    if(checks.freed_because is null, 'kept', 'freed') as decision,
    checks.freed_because as reason,
    case
        when sets.is_hidden then 'suppressed'
        when checks.displacement is null then 'not_held'
        else 'published'
    end as status
from {{ linked('anchors') }} as checks
inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
inner join {{ ref('sdc_counted_sets') }} as sets using (cohort_id, item)
