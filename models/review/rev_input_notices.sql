-- depends_on: {{ ref('qa_input_gate') }}
-- depends_on: {{ ref('stg_study') }}

with files as (
    select
        name,
        null as subject,
        null as grade,
        null as year
    from {{ ref('stg_passed_over') }}
),

early_cohorts as (
    select
        early.*,
        if(
            early.year < settings.base_years[1],
            ' The scale starts in a later year: set base_year, or it may move when this one fills.',
            ''
        ) as aside
    from {{ ref('adm_early_cohorts') }} as early
    inner join {{ ref('adm_series') }} as settings using (subject, grade)
),

unmatched as (
    select
        cohorts.subject,
        cohorts.grade,
        cohorts.year,
        unnest(scored.matches, recursive := true)  -- noqa: AL03
    from {{ ref('adm_scored_cohorts') }} as scored
    inner join {{ ref('adm_placed_cohorts') }} as cohorts using (cohort_id)
),

waiting as (
    select
        subject,
        grade,
        year,
        sum(waiting_count)::integer as pupil_count
    from {{ ref('adm_decisions') }}
    where waiting_count > 0
    group by all
)

{{ notice(
    'not_read', 'info', 'files',
    "'Not read: ' || name", 'If it holds responses, put them in a plain CSV file in exports.'
) }}
union all
{{ notice(
    'cohort_waits', 'warning', 'early_cohorts',
    "format('The year is left out, with too few pupils so far to estimate or link it: {:,}.', pupil_count) || aside",
    'Add the rest of its files. If a year of 20 pupils or more is complete, set final_through to it.'
) }}
union all
{{ notice(
    'not_in_register', 'warning', '(from unmatched where unmatched_count > 0)',
    "format('Pupils who have no row in {}, and count with blanks in its columns: {:,}.', file, unmatched_count)",
    'Add their rows to the register.'
) }}
union all
{{ notice(
    'pupils_wait', 'info', 'waiting',
    "format('Pupils whose rows are not counted yet, since a difference would give them away: {:,}.', pupil_count)",
    'Each form, and the exempt and the absent, need a batch of min_group_size of their own.'
) }}
