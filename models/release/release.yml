models:
  - name: rel_plan
    description: >
      One row. `input_key` is a hash of the exports, settings and code, and a release is due when the last one has
      another. `is_unrecorded` says that the last release is not in the ledger.

  - name: rel_moved_figures
    description: One row per final figure of the last release that this build would move or withdraw. One that `is_stale` stands.

  - name: rel_revision_gate
    description: One row per year that would change, or show a few pupils, without a reason having been given.
    data_tests: [gate_passes]

  - name: release
    description: Writes the draft, and releases it if that is automatic. One row, with what the draft was made from.
    config:
      post_hook: "{{ anchorline.write_draft() }}"
      meta: {progress: Writing the draft}
