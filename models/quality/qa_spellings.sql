{% set marks = "'[\\p{Pd}\\x{2212}''`\\x{b4}\\x{2bc}\\x{2018}\\x{2019}]'" %}

with placed_cohorts as (
    select
        *,
        {{ series_name('cohort') }} as series  -- noqa: RF03
    from {{ ref('adm_placed_cohorts') }} as cohort
),

labels as (
    select
        cohort_id,
        unnest(map_keys(labels)) as group_column,
        unnest(map_values(labels)) as label
    from {{ ref('tidy_cells') }}
),

-- Spellings with the same `plain` are alike. `found_in` is where two of them side by side would be on purpose.
spellings as (
    select
        'groups' as kind,
        'leading zeros' as difference,
        placed_cohorts.series as owner,
        'In ' || placed_cohorts.series || ', column ' || labels.group_column as place,
        labels.label as spelling,
        [labels.group_column, ltrim(labels.label, '0')] as plain,
        labels.cohort_id as found_in
    from labels
    inner join placed_cohorts using (cohort_id)
    where regexp_full_match(labels.label, '\d+')
    union all
    select
        'groups' as kind,
        'the kind of dash or apostrophe' as difference,
        placed_cohorts.series as owner,
        'In ' || placed_cohorts.series || ', column ' || labels.group_column as place,
        labels.label as spelling,
        [labels.group_column, regexp_replace(lower(labels.label), {{ marks }}, '-', 'g')] as plain,
        labels.label as found_in
    from labels
    inner join placed_cohorts using (cohort_id)
    where regexp_matches(labels.label, {{ marks }})
    union all
    select
        'items' as kind,
        'letter case, width or spacing' as difference,
        placed_cohorts.series as owner,
        export_values.source as place,
        export_values.item as spelling,
        list_transform(
            string_split(
                regexp_replace(regexp_replace(lower(export_values.item), '\p{Cf}', '', 'g'), '[\s\pZ]+', ' ', 'g'), ''
            ),
            -- Full-width letters and digits lie 65248 above the ordinary ones.
            lambda c: if(unicode(c) between 65281 and 65374, chr(unicode(c) - 65248), c)  -- noqa: RF02
        ) as plain,
        export_values.staged as found_in
    from {{ ref('stg_export_values') }} as export_values
    inner join placed_cohorts using (cohort_id)
    union all
    select
        'series' as kind,
        'punctuation' as difference,
        '' as owner,
        source as place,
        series as spelling,
        [regexp_replace(lower(subject), '[\s_.]|' || {{ marks }}, '', 'g'), rtrim(lower(grade), '.')] as plain,
        cohort_id as found_in
    from placed_cohorts
)

select
    kind,
    difference,
    arg_max(place, (spelling, place)) as place,
    max(spelling) as one,
    min(spelling) as other,
    count(distinct found_in || spelling) > count(distinct found_in) as is_meant
from spellings
group by kind, difference, owner, plain
having min(spelling) != max(spelling)
