# Each is what ledger/ holds once the draft is released: all earlier releases, and this one. A stored format.
# The files hold each roster and history itself, with the columns in udfs/ledger_types.py.
models:
  - name: ledger_rosters
    description: One row per trend cohort or pre/post study, with everyone ever counted, as hashes under its `secret`.
    columns:
      - {name: roster_id, data_type: varchar}
      - {name: secret, data_type: varchar}
      - {name: roster, data_type: struct(stored_roster varchar)}

  - name: ledger_histories
    description: One row per cohort and purpose (groups, forms or bins), with every set of its people ever shown.
    columns:
      - &cohort_id {name: cohort_id, data_type: varchar}
      - {name: purpose, data_type: varchar}
      - {name: made_from, data_type: varchar}
      - {name: histories, data_type: struct(stored_histories varchar)}

  - name: ledger_counts
    description: One row per size at which a set was shown whose members are not stored, such as an item's respondents.
    columns:
      - *cohort_id
      - {name: name, data_type: varchar}
      - {name: pupil_count, data_type: integer}

  - name: ledger_hidden_levels
    description: One row per set in `ledger_histories` that was shown without its level shares, for those cuts.
    columns:
      - *cohort_id
      - {name: cuts_key, data_type: varchar}
      - {name: set_number, data_type: integer}

  - name: ledger_standing
    description: The rows of `sdc_standing_cohorts`.
    columns:
      - *cohort_id
      - {name: min_group_size, data_type: integer}
