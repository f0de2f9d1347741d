{{ per_release() }}
-- depends_on: {{ ref('revision_gate') }}

with responses as (
    select
        cohort_id,
        item,
        items.pupil_count as first_year_count,
        sum(items.pupil_count) over one_item as all_years_count,
        statistics.is_kept as is_first_year_kept,
        bool_or(statistics.is_kept) over one_item as is_any_year_kept
    from {{ ref('cohort_items') }} as items
    inner join {{ ref('cohorts') }} as cohorts using (cohort_id)
    inner join {{ ref('item_statistics') }} as statistics using (subject, grade, item, year)
    window one_item as (partition by cohorts.scale_id, item)
),

proposed_parameters as (
    select
        draft.*,
        'published' as status,
        case
            when if(draft.method = 'fcip', responses.first_year_count, responses.all_years_count) < whole.min_group_size
                then 'suppressed'
            when
                if(draft.method = 'fcip', responses.is_first_year_kept, responses.is_any_year_kept)
                and {{ has_hardly_moved('draft', 'difficulty', 'difficulty_error') }}
                and {{ has_hardly_moved('draft', 'discrimination', 'discrimination_error') }}
                then 'kept'
            else 'published'
        end as treatment,
        whole.is_provisional or draft.method <> 'fcip' as is_provisional
    from {{ ref('draft_item_parameters') }} as draft
    left join {{ released('item_parameters') }} as released
        using (subject, grade, base_year, method, item, first_year, step, model)
    inner join {{ ref('reported_groups') }} as whole on draft.cohort_id = whole.cohort_id and whole.group_type = 'all'
    left join responses on draft.cohort_id = responses.cohort_id and draft.item = responses.item
)

-- Final rows may come from a release that had no column for guessing.
select * replace (if(status = 'published', coalesce(guessing, 0), null) as guessing)  -- noqa: AM04
from (
    {{ disclosed(
        'proposed_parameters',
        keys=['subject', 'grade', 'base_year', 'method', 'item', 'first_year', 'step'],
        labels=['model', 'lowest_score'],
        current=['is_provisional'],
        frozen=is_frozen(['first_year'])
    ) }}
)
