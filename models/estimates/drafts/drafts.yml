# Drafts are the official tables before disclosure control, and before final figures are carried forward.
models:
  - name: group_means
    description: One row per series, year and group, with its mean in theta and that mean's sampling variance.
    config: {materialized: ephemeral}
  - name: draft_scale_trends
    description: One row per series, year and group.
    config: {materialized: ephemeral}
  - name: draft_scale_changes
    description: One row per series, pair of years and group that both years have.
  - name: draft_percentile_trends
    description: One row per series, year, group and percentile.
    config: {materialized: ephemeral}
  - name: draft_level_shares
    description: One row per series, year, group and level.
    config: {materialized: ephemeral}
  - name: draft_group_gaps
    description: >
      One row per series, year and group, against the whole cohort. A grouping with two values has one row, the
      second in alphabetical order against the first.
  - name: draft_item_parameters
    description: One row per method, calibration of an item, and step.
    config: {materialized: ephemeral}
