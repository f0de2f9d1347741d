{{ per_release() }}
-- depends_on: {{ ref('revision_gate') }}

-- Counts need no freezing: the revision gate stops any change to a final one.
{{ disclosed(
    ref('proposed_participation'),
    keys=['subject', 'grade', 'year', 'group_type', 'group_value'],
    current=['is_provisional', 'is_cohort_much_smaller', 'min_group_size'],
    carried=stands(['year'])
) }}
