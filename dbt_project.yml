name: anchorline
version: "0.1.0"
profile: anchorline
require-dbt-version: [">=1.11.0", "<1.12.0"]

test-paths: []

on-run-start: "{{ anchorline.start_run() }}"

flags:
  send_anonymous_usage_stats: false
  # The static parser would try, and give up on, nearly every model.
  static_parser: false
  log_level_file: info

models:
  anchorline:
    +materialized: table
    # In another project's database, a schema of their own keeps names such as `items` off that project's tables.
    +schema: "{{ (none if target.profile_name == 'anchorline' and target.name == 'study' else 'anchorline') | as_native }}"
    published:
      +contract: {enforced: true}
    ledger:
      +materialized: view

# Unit tests check this project's SQL, not a study, so a user's build leaves them out.
unit_tests:
  anchorline:
    +enabled: "{{ var('anchorline_unit_tests', false) }}"
