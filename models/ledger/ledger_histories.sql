with updated as not materialized (
    select
        cohort_id,
        'groups' as purpose,
        made_from,
        histories
    from {{ ref('sdc_protected_cohorts') }}
    {% for purpose in ['forms', 'bins'] %}
        union all
        select
            cohort_id,
            '{{ purpose }}' as purpose,
            null as made_from,
            histories
        from {{ ref('sdc_protected_' ~ purpose) }}
    {% endfor %}
    {% for purpose, judge in [('pooled', 'sdc_protected_pools'), ('gains', 'sdc_protected_gains')] %}
        union all
        select
            own.cohort['cohort_id'] as cohort_id,
            '{{ purpose }}' as purpose,
            null as made_from,
            own.cohort['histories'] as histories
        from {{ ref(judge) }} as judged
        cross join unnest(judged.cohorts) as own (cohort)
        where own.cohort['histories'] is not null
    {% endfor %}
)

select * from updated
union all
select earlier.*
from {{ recalled('ledger_histories') }} as earlier
anti join updated using (cohort_id, purpose)
