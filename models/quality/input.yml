models:
  - name: input_problems
    config: {materialized: ephemeral}
  - name: input_gate
    description: A row for each reason to refuse the exports, the files beside them or the settings.
    config: {tags: [check], meta: {progress: Checking the input}}
    data_tests: [gate_passes]
