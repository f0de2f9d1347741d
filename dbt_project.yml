name: anchorline
version: "0.1.0"
profile: anchorline
require-dbt-version: [">=1.11.0", "<1.12.0"]

test-paths: [tests/dbt]

flags:
  send_anonymous_usage_stats: false

models:
  anchorline:
    +materialized: table
    published:
      +contract: {enforced: true}

# Unit tests check this project's SQL, not a study, so a user's build leaves them out.
unit_tests:
  anchorline:
    +enabled: "{{ var('anchorline_unit_tests', false) }}"
