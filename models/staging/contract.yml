# The input contract: what the later layers may assume, whether it came from files, a table or a table macro's rows.
models:
  - name: stg_series
    description: The settings. A row for each series, with those of docs/settings.md as they hold for it.
    config: {contract: {enforced: true}, meta: {key: [subject, grade]}}
    data_tests: [unique_key]
    columns:
      - &subject {name: subject, data_type: varchar, constraints: [type: not_null]}
      - &grade {name: grade, data_type: varchar, constraints: [type: not_null]}
      - {name: blanks, data_type: varchar}
      - {name: absent_when, data_type: varchar}
      - {name: item_model, data_type: varchar}
      - {name: population, data_type: varchar}
      - {name: form_assignment, data_type: varchar}
      - {name: polytomous_model, data_type: varchar}
      - {name: drift, data_type: varchar}
      - {name: anchor_min_years, data_type: integer}
      - {name: anchor_min_items, data_type: integer}
      - {name: percentiles, data_type: "double[]"}
      - {name: levels, data_type: "double[]"}
      - {name: min_group_size, data_type: integer, constraints: [type: not_null]}
      - {name: final_through, data_type: integer}
      - {name: reference_occasion, data_type: varchar}
      - {name: complexity_factors, data_type: "varchar[]"}
      - {name: anchors_from_factors, data_type: boolean}
      - {name: plausible_values, data_type: integer}
      - {name: pooled_years, data_type: integer}
      - {name: groups, data_type: "varchar[][]"}
      - {name: codes, data_type: "struct(code varchar, meaning varchar)[]"}
      - {name: reading, data_type: varchar, description: The settings that shape packing.}
      - {name: host_grades, data_type: "varchar[]", description: "Where `scale_grade` leads, step by step."}
      - {name: scale_grade, data_type: varchar, description: The last of them.}
      - {name: setting_grade, data_type: varchar, description: The grade that the next three are taken from.}
      - {name: base_years, data_type: "integer[]"}
      - {name: scale_mean, data_type: double}
      - {name: scale_sd, data_type: double}

  - name: stg_series_items
    description: The items. A row for each item of each series, under its name after `same_as`.
    config: {contract: {enforced: true}, meta: {key: [subject, grade, item]}}
    data_tests: [unique_key]
    columns:
      - *subject
      - *grade
      - {name: item, data_type: varchar, constraints: [type: not_null]}
      - {name: declared_max_score, data_type: integer, description: Null when no file states one.}
      - {name: max_score, data_type: integer, constraints: [type: not_null]}
      - {name: use, data_type: varchar}
      - {name: new_from, data_type: integer}
      - {name: testlet, data_type: varchar}
      - {name: domain, data_type: varchar}
      - {name: factors, data_type: "map(varchar, varchar)"}

  - name: stg_delivered_cohorts
    description: >
      The pupils and their responses. A row for each cohort, with everyone in its exports, admitted or not. A cohort
      that is past a limit has only `problems`.
    config:
      contract: {enforced: true}
      on_schema_change: fail
      meta: {key: [cohort_id], progress: Scoring the responses}
    data_tests: [unique_key]
    columns:
      - {name: cohort_id, data_type: varchar, constraints: [type: not_null]}
      - {name: input_key, data_type: varchar, constraints: [type: not_null]}
      - {name: pupil_count, data_type: integer, description: Those who took part.}
      - {name: forms, data_type: struct(stored_forms varchar), description: "Each form's packed scores, pupil after pupil."}
      - name: form_sizes
        data_type: >-
          struct(form varchar, form_number integer, items varchar[], width integer, is_adaptive boolean,
          first_position integer, pupil_count integer)[]
      - name: form_items
        data_type: >-
          struct(form varchar, item varchar, pupil_count integer, blank_count integer, weight double,
          weighted_score double, highest_score integer, rough_difficulty double, turn double, twin varchar)[]
      - name: roll
        description: Everyone, with those who took part first, in the order of `forms`. The lists below follow it.
        data_type: struct(stored_roll varchar)
      - {name: marks, data_type: struct(stored_marks varchar), description: How pupils without an id are recognised.}
      - {name: cell_ids, data_type: struct(stored_cells varchar)}
      - {name: design, data_type: struct(stored_design varchar), description: Their clusters and replicate weights.}
      - {name: sources, data_type: "varchar[]"}
      - name: cells
        description: Each combination of group values.
        data_type: >-
          struct(cell_id integer, group_columns varchar[], labels varchar[], took_part integer, exempt integer,
          absent integer)[]
      - {name: empty_tests, data_type: "struct(all_omitted integer, all_zero integer, one_right integer, two_right integer)"}
      - name: matches
        description: The pupils whom each register lacks.
        data_type: struct(file varchar, "columns" varchar, unmatched_count integer, example varchar, is_partial boolean)[]
      - {name: problems, data_type: "struct(kind varchar, message varchar)[]"}
