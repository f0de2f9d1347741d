models:
  - name: qa_study
    description: >
      One row. How many exports there are, and whether all of them could be read.
    config: {materialized: ephemeral}

  - name: qa_problems
    description: >
      A row for each problem found while files were read and cohorts packed.
    config: {materialized: ephemeral}

  - name: qa_values
    description: >
      The rows of stg_export_values for the items that are in use, each with the place where it first occurs.
    config: {materialized: ephemeral}

  - name: qa_texts
    description: >
      A row for each item of each file and each way in which its texts are not scores; one more for the valid rest.
    config: {materialized: ephemeral}

  - name: qa_items
    description: >
      A row for each item with scores above 1 and no declared maximum, with the widest gap in its scores, and
      for each that looks like a background column.
    config: {materialized: ephemeral}

  - name: qa_columns
    description: >
      A row for each column of each part with scores above 1, and whether it looks like something else.
    config: {materialized: ephemeral}

  - name: qa_form_items
    description: A row for each item in use on each form.
    config: {materialized: ephemeral}

  - name: qa_patterns
    description: A row for each cohort whose scores may be options, and for each column that repeats another.
    config: {materialized: ephemeral}

  - name: qa_booklets
    description: A row for each form or file that shares four items with others of its cohort.
    config: {materialized: ephemeral}

  - name: qa_pupils
    description: A row for each cohort, with its tests that may stand for absent pupils, and for each of its registers.
    config: {materialized: ephemeral}

  - name: qa_maxima
    description: >
      A row for each anchor whose maximum is stated, or whose highest score differs between years.
    config: {materialized: ephemeral}

  - name: qa_copies
    description: >
      A row for each file or sheet, with another that holds the same responses.
    config: {materialized: ephemeral}

  - name: qa_listed_items
    description: >
      A row for each row of items.csv, and whether the names in it are found.
    config: {materialized: ephemeral}

  - name: qa_links
    description: >
      A row for each cohort on a scale, with its items and anchors. `anchor_count` is null where none are needed.
    config: {materialized: ephemeral}

  - name: qa_year_pairs
    description: >
      A row for each two cohorts with six or more anchors, with the correlation of their logits of shares correct.
    config: {materialized: ephemeral}

  - name: qa_spellings
    description: A row for each series, item or group that seems to be spelled in two ways.
    config: {materialized: ephemeral}

  - name: qa_input_gate
    description: A row for each reason to refuse the exports, the files beside them or the settings.
    config: {tags: [check], meta: {progress: Checking the input}}
    data_tests: [gate_passes]
