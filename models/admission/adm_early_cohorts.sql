with cohorts as (
    select
        inputs.cohort_id,
        subject,
        grade,
        inputs.year,
        delivered.pupil_count,
        list_sum([cell['exempt'] + cell['absent'] for cell in delivered.cells]) as unscored_count,  -- noqa: RF02
        delivered.form_items,
        greatest(20, settings.min_group_size) as fewest_pupils,
        inputs.year = max(inputs.year) over series
        and (inputs.year <= settings.final_through) is not true
        and 2 * delivered.pupil_count < lag(delivered.pupil_count) over (series order by inputs.year) as has_just_begun
    from {{ ref('stg_cohort_inputs') }} as inputs
    inner join {{ ref('stg_delivered_cohorts') }} as delivered using (cohort_id)
    inner join {{ ref('stg_series') }} as settings using (subject, grade)
    window series as (partition by subject, grade)
),

responses as (
    select
        cohort_id,
        answered.item['item'] as item,
        sum(answered.item['pupil_count']) as pupil_count,
        any_value(cohorts.year)
        > min(any_value(cohorts.year)) over (partition by cohorts.subject, cohorts.grade, answered.item['item'])
            as is_anchor
    from cohorts
    cross join unnest(cohorts.form_items) as answered (item)
    group by cohort_id, cohorts.subject, cohorts.grade, answered.item['item']
),

-- With fewer responses, chance alone could fail a gate and stop the whole study.
well_linked as (
    select cohort_id
    from responses
    where is_anchor and pupil_count >= 100
    group by cohort_id
    having count(*) >= 3
),

-- A study of single pupils or small classes has no full year to wait for, and a bank can score them.
scored_by_bank as (
    select unnest(bank, max_depth := 2) from {{ ref('stg_side_files') }}
    where (select bool_and(cohorts.pupil_count < cohorts.fewest_pupils) from cohorts)
),

early as (
    select
        cohorts.cohort_id,
        subject,
        grade,
        year,
        cohorts.pupil_count
    from cohorts
    anti join {{ released('participation') }} using (subject, grade, year)
    anti join scored_by_bank using (subject, grade)
    where
        year is not null
        -- Many rows and not one score is a file that was misread.
        and (cohorts.pupil_count > 0 or coalesce(cohorts.unscored_count, 0) < cohorts.fewest_pupils)
        and (
            cohorts.pupil_count < cohorts.fewest_pupils
            or (cohorts.has_just_begun and cohorts.cohort_id not in (from well_linked))
        )
)

-- With nothing else to publish, the gates say what is wrong.
select * from early
qualify count(*) over () < (select count(*) from cohorts)
