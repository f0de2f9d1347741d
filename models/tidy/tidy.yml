models:
  - name: cohorts
    description: >
      A row for each series and year, or series and occasion. `base_year` and `scale_id` are null before the first base
      year. `pupil_count` is those who took part. `input_key` changes with the cohort's own files, settings and rows of
      items.csv, and not when another year arrives.

  - name: scales
    description: >
      A row for each set of cohorts that are calibrated together. `grade` is the one that sets the scale. `input_key`
      changes with any of its cohorts, their items or the item bank.

  - name: items
    description: >
      A row for each item of each series, under its name after `same_as`. `max_score` is the declared one, or else the
      highest score. `use` is null unless items.csv states it.

  - name: cohort_items
    description: >
      A row for each item that a cohort answered. `pupil_count` counts scored responses, `share_correct` is the weighted
      mean of score / max_score, and `blank_count` counts blanks inside a form that `blanks` has not decided.

  - name: forms
    description: >
      A row for each form of each cohort, stated or inferred, with its items in the order of `scores` unless it
      `is_adaptive`. `width` is its longest test. Its pupils start at `first_position` of the cohort.

  - name: packed_cohorts
    description: >
      A row for each cohort that has pupils, as UDFs take it. The lists follow the pupils' order in `forms`.
      `replicate_weights` holds each pupil's weights in turn, and a variance is `replicate_factor` times the sum of the
      replicates' squared deviations.
    config: {materialized: view}

  - name: cohort_pupils
    description: A row for each pupil who took part. `position` is the place in `packed_cohorts`, from 0.
    config: {materialized: view}

  - name: cohort_responses
    description: A row for each scored response. Large, so filter it by cohort or item.
    config: {materialized: view}

  - name: cells
    description: >
      A row for each cohort and combination of group values. In `labels` a blank is null, and a column that is absent or
      blank throughout the cohort has no key.

  - name: anchor_items
    description: A row for each series, scale and item that appears in at least `anchor_min_years` of its years.

  - name: form_anchors
    description: A row for each anchor item of each form, with its place among the form's items.
    config: {materialized: ephemeral}

  - name: anchor_pupils
    description: A row for each pupil who answered at least `anchor_min_items` anchor items, with the packed scores.

  - name: anchor_responses
    description: >
      A row for each response to an anchor item by an anchor pupil. A view, because a test that is the same every year
      makes that every response.
    config: {materialized: view}

  - name: reported_means
    description: A row for each series, year and group in reported.csv.

  - name: bank_items
    description: >
      A row for each imported item, as a slope and intercepts with D = 1. `base_year` names the scale that it holds
      for. A null `first_year` holds for every year.

unit_tests:
  - name: an_anchor_recurs_within_one_scale_and_may_link
    model: anchor_items
    given:
      - input: ref('cohorts')
        rows:
          - {cohort_id: a, subject: s, grade: g, year: 2014, base_year: 2014, scale_id: old}
          - {cohort_id: b, subject: s, grade: g, year: 2016, base_year: 2014, scale_id: old}
          - {cohort_id: c, subject: s, grade: g, year: 2022, base_year: 2022, scale_id: new}
      - input: ref('cohort_items')
        rows:
          - {cohort_id: a, item: anchor}
          - {cohort_id: b, item: anchor}
          - {cohort_id: a, item: unlinked}
          - {cohort_id: b, item: unlinked}
          - {cohort_id: b, item: across_scales}
          - {cohort_id: c, item: across_scales}
      - input: ref('items')
        rows:
          - {subject: s, grade: g, item: anchor}
          - {subject: s, grade: g, item: unlinked, use: unlinked}
          - {subject: s, grade: g, item: across_scales}
      - input: ref('series_settings')
        rows: [{subject: s, grade: g, anchor_min_years: 2}]
    expect:
      rows: [{scale_id: old, item: anchor, first_year: 2014, last_year: 2016, year_count: 2}]
