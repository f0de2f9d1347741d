models:
  - name: anchor_items
    description: >
      A row for each item that the calibration of a series used, with one set of parameters, in at least
      `anchor_min_years` years. A year in which it was excluded is not among its `years`. Once freed or made new, it is
      another anchor.

  - name: anchor_places
    description: A row for each anchor item of each form, with its place among the form's items.
    config: {materialized: ephemeral}

  - name: anchor_pupils
    description: A row for each pupil who answered at least `anchor_min_items` anchor items, with the packed scores.

  - name: anchor_responses
    description: >
      A row for each response to an anchor item by an anchor pupil. A view, because a test that is the same every year
      makes that every response.
    config: {materialized: view}

unit_tests:
  - name: an_anchor_is_one_calibration_of_an_item_that_several_years_use
    model: anchor_items
    given:
      - {input: ref('qa_result_gate'), rows: []}
      - input: ref('cohorts')
        format: sql
        rows: >
          select year::varchar as cohort_id, 's' as subject, 'g' as grade, year::integer as year, 'x' as scale_id
          from range(1, 5) as years (year)
      - input: ref('est_linked_scales')
        format: sql
        rows: >
          select 'x' as scale_id, {'uses': list(uses)} as result
          from (values ('1', 'rested', 1), ('4', 'rested', 1), ('1', 'unlinked', 1), ('2', 'unlinked', 2),
          ('1', 'freed', 1), ('2', 'freed', 1), ('3', 'freed', 3), ('4', 'freed', 3)) as uses (cohort_id, item, since)
      - input: ref('adm_series')
        rows: [{subject: s, grade: g, anchor_min_years: 2}]
    expect:
      rows:
        - {item: rested, first_year: 1, last_year: 4, year_count: 2}
        - {item: freed, first_year: 1, last_year: 2, year_count: 2}
        - {item: freed, first_year: 3, last_year: 4, year_count: 2}
