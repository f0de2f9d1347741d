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
)

select * from updated
union all
select earlier.*
from {{ remembered('ledger_histories') }} as earlier
anti join updated using (cohort_id, purpose)
