with appearances as (
    select
        cohorts.subject,
        cohorts.grade,
        cohorts.scale_id,
        cohort_items.item,
        min(cohorts.year) as first_year,
        max(cohorts.year) as last_year,
        count(*)::integer as year_count
    from {{ ref('cohort_items') }} as cohort_items
    inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
    where cohorts.base_year is not null
    group by all
)

select appearances.*
from appearances
inner join {{ ref('items') }} as items using (subject, grade, item)
inner join {{ ref('series_settings') }} as series_settings using (subject, grade)
where appearances.year_count >= series_settings.anchor_min_years and coalesce(items.use, 'yes') = 'yes'
