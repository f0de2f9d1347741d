models:
  - name: cohorts
    description: >
      A row for each series and year, or series and occasion. `base_year` and `scale_id` are null before the first base
      year. `pupil_count` is those who took part. `input_key` changes with the cohort's own files, settings and rows of
      items.csv, and not when another year arrives.
    config: {meta: {key: [subject, grade, year, occasion]}}
    data_tests: [unique_key]

  - name: tidy_scales
    description: >
      A row for each set of cohorts that are calibrated together. `grade` is the one that sets the scale. `input_key`
      changes with any of its cohorts, their items or the item bank.

  - name: items
    description: >
      A row for each item of each series, under its name after `same_as`. `max_score` is the declared one, or else the
      highest score. `use` is null unless items.csv states it.

  - name: tidy_cohort_items
    description: >
      A row for each item that a cohort answered. `pupil_count` counts scored responses, `share_correct` is the weighted
      mean of score / max_score, and `blank_count` counts blanks inside a form that `blanks` has not decided.

  - name: forms
    description: >
      A row for each form of each cohort, stated or inferred, with its items in the order of `scores` unless it
      `is_adaptive`. `width` is its longest test. Its pupils start at `first_position` of the cohort.
    config: {meta: {key: [cohort_id, form_number]}}
    data_tests: [unique_key]

  - name: tidy_packed_cohorts
    description: >
      A row for each cohort that has pupils, as UDFs take it. The lists follow the pupils' order in `forms`.
      In `design`, `replicate_weights` holds each pupil's weights in turn, and a variance is `replicate_factor` times the sum of the
      replicates' squared deviations.
    config: {materialized: view}

  - name: tidy_pupils
    description: What `tidy_cohort_pupils` reads, under the key of each packed cohort.

  - name: tidy_cohort_pupils
    description: A row for each pupil who took part. `position` is the place in `tidy_packed_cohorts`, from 0.
    config: {materialized: view}

  - name: cohort_responses
    description: A row for each scored response. Large, so filter it by cohort or item.
    config: {materialized: view}

  - name: tidy_cells
    description: >
      A row for each cohort and combination of group values. In `labels` a blank is null, and a column that is absent or
      blank throughout the cohort has no key.

  - name: tidy_reported_means
    description: A row for each series, year and group in reported.csv.

  - name: tidy_bank_items
    description: >
      A row for each imported item, as a slope and intercepts with D = 1. `base_year` names the scale that it holds
      for. A null `first_year` holds for every year.
