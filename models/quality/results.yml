models:
  - name: qa_blank_effects
    description: One row per cohort of a scale that has undecided blanks, with its mean in theta either way.
    config: {meta: {progress: Weighing any blanks}}
  - name: qa_blanks_gate
    description: A row for each series whose undecided blanks could move a national mean.
    config: {tags: [check]}
    data_tests: [gate_passes]
  - name: qa_result_gate
    description: A row for each official fit that failed, or whose result is not finite or not plausible.
    data_tests: [gate_passes]
