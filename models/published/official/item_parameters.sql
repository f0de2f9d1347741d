{{ per_release() }}
-- depends_on: {{ ref('revision_gate') }}

with responses as (
    select
        cohort_id,
        items.item,
        items.pupil_count as first_year_count,
        sum(items.pupil_count) over (partition by cohorts.scale_id, items.item) as all_years_count
    from {{ ref('cohort_items') }} as items
    inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
),

proposed_parameters as (
    select
        draft.*,
        'published' as status,
        if(
            if(draft.method = 'fcip', responses.first_year_count, responses.all_years_count) < whole.min_group_size,
            'suppressed',
            'published'
        ) as treatment,
        whole.is_provisional or draft.method <> 'fcip' as is_provisional
    from {{ ref('draft_item_parameters') }} as draft
    inner join {{ ref('reported_groups') }} as whole on draft.cohort_id = whole.cohort_id and whole.group_type = 'all'
    left join responses on draft.cohort_id = responses.cohort_id and draft.item = responses.item
)

{{ disclosed(
    'proposed_parameters',
    keys=['subject', 'grade', 'base_year', 'method', 'item', 'first_year', 'step'],
    labels=['model', 'lowest_score'],
    current=['is_provisional'],
    frozen=is_frozen(['first_year'])
) }}
