-- depends_on: {{ ref('rel_revision_gate') }}

-- Counts need no freezing: the revision gate stops any change to a final one.
{{ disclosed(
    ref('est_participation'),
    current=['is_provisional', 'is_cohort_much_smaller', 'min_group_size'],
    carried=stands(['year'])
) }}
