with scales as {{ pending('est_probability_scales') }},

cohorts as (
    select
        cohorts.cohort_id,
        cohorts.subject,
        cohorts.grade,
        cohorts.year,
        scales.scale_id,
        scales.input_key
    from {{ ref('cohorts') }} as cohorts
    inner join scales on cohorts.scale_id = scales.scale_id
),

periods as (
    select
        cohorts.scale_id,
        cohorts.input_key,
        cohorts.subject,
        cohorts.grade,
        list({
            'year': cohorts.year,
            'forms': packed.forms,
            'design': packed.design,
            'anchor_positions': [own['position'] for own in protected.anchor_pupils],  -- noqa: RF02
            'left_out': fitted.items_chosen_by_answers
        }) as years
    from cohorts
    inner join {{ ref('tidy_packed_cohorts') }} as packed on cohorts.cohort_id = packed.cohort_id
    inner join {{ ref('sdc_protected_forms') }} as protected on cohorts.cohort_id = protected.cohort_id
    left join {{ linked('cohorts') }} as fitted on cohorts.cohort_id = fitted.cohort_id
    group by all
),

-- An item is an anchor in some of its years, and one of the other items in the rest.
item_years as (
    select
        cohorts.scale_id,
        cohorts.grade,
        anchors.first_year is not null as is_anchor,
        { 'item': items.item, 'max_score': items.max_score, 'years': list(cohorts.year order by cohorts.year) } as item
    from cohorts
    inner join {{ ref('tidy_cohort_items') }} as cohort_items on cohorts.cohort_id = cohort_items.cohort_id
    inner join {{ ref('items') }} as items
        on (cohorts.subject, cohorts.grade, cohort_items.item) = (items.subject, items.grade, items.item)
    left join {{ ref('anchor_items') }} as anchors
        on
            (cohorts.scale_id, cohorts.grade, items.item) = (anchors.scale_id, anchors.grade, anchors.item)
            and list_contains(anchors.years, cohorts.year)
    where items.use is distinct from 'no'
    group by cohorts.scale_id, cohorts.grade, items.item, items.max_score, anchors.first_year
),

item_lists as (
    select
        scale_id,
        grade,
        list(item order by item) filter (where is_anchor) as anchors,
        list(item order by item) filter (where not is_anchor) as other_items
    from item_years
    group by all
)

select
    periods.scale_id,
    periods.input_key,
    periods.subject,
    periods.grade,
    anchorline_probability_trend(periods.years, item_lists.anchors, settings.min_group_size) as trend,
    anchorline_anchor_representativeness(
        periods.years, item_lists.other_items, settings.min_group_size
    ) as representativeness
from periods
inner join {{ ref('adm_series') }} as settings
    on periods.subject = settings.subject and periods.grade = settings.grade
left join item_lists on periods.scale_id = item_lists.scale_id and periods.grade = item_lists.grade
