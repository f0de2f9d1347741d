{{ per_release() }}
-- depends_on: {{ ref('revision_gate') }}

-- Counts need no freezing: the revision gate stops any change to a final one.
select
    subject,
    grade,
    year,
    group_type,
    group_value,
    pupil_count,
    exempt,
    absent,
    if(treatment = 'suppressed', treatment, 'published') as status,
    is_provisional,
    is_kept,
    is_cohort_much_smaller,
    min_group_size
from {{ ref('proposed_participation') }}
