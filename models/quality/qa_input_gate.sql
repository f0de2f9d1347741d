with side_rows as (
    select
        file,
        line,
        if(file = 'groups.csv', group_value, coalesce(item, year::varchar)) as name,
        nullif(min(line) over same_thing, line) as earlier_line,
        file <> 'reported.csv' or (group_type = 'all') = (group_value = 'all') as has_whole_group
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

listed_groups as (
    select * from {{ ref('stg_group_codes') }}
),

-- A code that is gone may be given out again, which groups.csv says by naming it once more.
stale_codes as (
    select
        listed.line,
        listed.group_value,
        listed.becomes,
        listed.from_year,
        min(cohorts.year) as year
    from listed_groups as listed
    inner join (select distinct cohort_id, group_column, label from labels) as used  -- noqa: ST05,LT09
        on listed.type_code = {{ plain_code('used.group_column') }} and listed.code = {{ plain_code('used.label') }}
    inner join {{ ref('adm_placed_cohorts') }} as cohorts on used.cohort_id = cohorts.cohort_id
    where
        cohorts.year >= listed.from_year and not exists (
            from listed_groups as other
            where other.type_code = listed.type_code and (
                (other.code = listed.code and coalesce(other.from_year > listed.from_year, true))
                or (other.new_code = listed.code and other.from_year >= listed.from_year)
            )
        )
    group by all
),

group_types as (
    select
        listed.group_type,
        min(listed.line) as line,
        bool_or(listed.type_code in (select distinct {{ plain_code('labels.group_column') }} from labels)) as is_known
    from listed_groups as listed
    inner join {{ ref('qa_study') }} as study on study.is_all_read
    group by listed.group_type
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
    'qa_study', 'qa_problems', 'side_rows', 'pre_post_parts', 'group_columns', 'stale_codes', 'group_types', 'qa_texts',
    'qa_items', 'qa_columns', 'qa_patterns', 'qa_booklets', 'qa_pupils', 'qa_maxima', 'qa_copies', 'qa_listed_items',
    'qa_links', 'qa_year_pairs', 'qa_spellings'
]) }}
