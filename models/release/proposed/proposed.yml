# Each is an official table before disclosure control and freezing, with whether each row `is_hidden`.
models:
  - {name: proposed_scale_trends, config: {materialized: ephemeral}}
  - {name: proposed_scale_changes, config: {materialized: ephemeral}}
  - {name: proposed_percentile_trends, config: {materialized: ephemeral}}
  - {name: proposed_level_shares, config: {materialized: ephemeral}}
  - {name: proposed_group_gaps, config: {materialized: ephemeral}}
  - {name: proposed_participation, config: {materialized: ephemeral}}
