models:
  - name: release_plan
    description: >
      One row. `input_key` is a hash of the exports, settings and code, and a release is due when the last one has
      another.

  - name: moved_figures
    description: One row per final figure of the last release that this build would move or withdraw.

  - name: revision_gate
    description: One row per year that would change without a reason having been given.
    data_tests: [gate_passes]

  - name: release
    description: Writes the release and points `latest` at it. One row per notice that the build prints.
    config:
      materialized: release
      meta: {progress: Publishing}
