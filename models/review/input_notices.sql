-- depends_on: {{ ref('input_gate') }}

with files as (
    select unnest(passed_over) as name from {{ ref('export_contents') }}
    union all
    select unnest(passed_over) as name from {{ ref('side_files') }}
)

{{ notice(
    'not_read', 'info', '(select name, null as subject, null as grade, null as year from files)',
    "'Not read: ' || name", 'If it holds responses, save it as CSV in exports.'
) }}
union all
{{ notice(
    'cohort_waits', 'warning', ref('early_cohorts'),
    "format('The year is left out: with {:,} pupils so far, it cannot be estimated or linked yet.', pupil_count)",
    'Add the rest of its files. If a year of 20 pupils or more is complete, set final_through to it.'
) }}
union all
{{ notice(
    'pupils_wait', 'info', '(from ' ~ ref('admissions') ~ ' where waiting_count > 0)',
    "format('Late pupils who are not counted yet, since two releases would give them away: {:,}.', waiting_count)",
    'They are admitted once min_group_size have come on the same form.'
) }}
