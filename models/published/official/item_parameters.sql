-- depends_on: {{ ref('rel_revision_gate') }}

with responses as (
    select
        cohort_id,
        sets.item,
        sets.pupil_count as first_year_count,
        sum(sets.pupil_count) over one_item as all_years_count,
        sets.is_hidden as is_first_year_hidden,
        bool_or(sets.is_hidden and sets.pupil_count >= cohorts.min_group_size) over one_item as is_any_year_hidden
    from {{ ref('sdc_counted_sets') }} as sets
    inner join {{ ref('est_trend_cohorts') }} as cohorts using (cohort_id)
    window one_item as (partition by cohorts.scale_id, sets.item)
),

proposed_parameters as (
    select
        steps.*,
        whole.subject,
        whole.grade,
        whole.year as first_year,
        cohorts.base_year,
        'published' as status,
        (if(steps.method = 'fcip', responses.first_year_count, responses.all_years_count) < whole.min_group_size)
        is true as has_too_few,
        has_too_few
        or if(steps.method = 'fcip', responses.is_first_year_hidden, responses.is_any_year_hidden) is true as is_hidden,
        whole.is_provisional or steps.method <> 'fcip' as is_provisional
    from {{ linked('steps') }} as steps
    inner join {{ ref('cohorts') }} as cohorts on steps.cohort_id = cohorts.cohort_id
    inner join {{ ref('sdc_reported_groups') }} as whole
        on steps.cohort_id = whole.cohort_id and whole.group_type = 'all'
    left join responses on steps.cohort_id = responses.cohort_id and steps.item = responses.item
    -- As in item_statistics.
    where cohorts.pupil_count >= whole.min_group_size
)

-- Final rows may come from a release that had no column for guessing.
select * replace (if(status = 'published', coalesce(guessing, 0), null) as guessing)
from (
    {{ disclosed(
        'proposed_parameters',
        labels=['model', 'lowest_score'],
        current=['is_provisional'],
        carried=is_frozen(['first_year']) ~ " and released.status = 'published' and not proposed.has_too_few"
    ) }}
)
