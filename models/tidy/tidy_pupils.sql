-- depends_on: {{ ref('qa_input_gate') }}
{{ stored_pupils(pending('adm_scored_cohorts'), 'roll', 'pupils_at') }}
