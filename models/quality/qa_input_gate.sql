with side_rows as (
    select
        file,
        line,
        coalesce(item, year::varchar) as name,
        nullif(min(line) over same_thing, line) as earlier_line,
        (group_type = 'all') = (group_value = 'all') as has_whole_group
    from {{ ref('stg_side_rows') }}
    window same_thing as (partition by file, item, year, lower(json_array(subject, grade, group_type, group_value)))
    qualify earlier_line is not null or not has_whole_group
),

pre_post_parts as (
    select
        source,
        occasion,
        has_ids,
        stated_year,
        if(stated_year > min(stated_year) over cohort, min(stated_year) over cohort, null) as other_year
    from {{ ref('stg_export_parts') }}
    where occasion is not null
    window cohort as (partition by cohort_id)
),

labels as (
    select
        cohort_id,
        unnest(map_keys(labels)) as group_column,
        unnest(map_values(labels)) as label,
        took_part + exempt + absent as pupil_count
    from {{ ref('tidy_cells') }}
),

-- A suppressed group still has its label published.
group_columns as (
    select
        cohorts.source,
        labels.group_column,
        min(labels.label) as example,
        count(distinct lower(coalesce(labels.label, ''))) > greatest(20, 0.95 * sum(labels.pupil_count)) as names_pupils
    from labels
    inner join {{ ref('adm_placed_cohorts') }} as cohorts on labels.cohort_id = cohorts.cohort_id
    group by cohorts.cohort_id, cohorts.source, labels.group_column
)

{{ gate('input', [
    'qa_study', 'qa_problems', 'side_rows', 'pre_post_parts', 'group_columns', 'qa_texts', 'qa_items', 'qa_columns',
    'qa_maxima', 'qa_copies', 'qa_listed_items', 'qa_links', 'qa_year_pairs', 'qa_spellings'
]) }}
