models:
  - name: tidy_group_cells
    description: >
      One row per cohort, reported group and cell in it. The whole cohort is the group `all`, `all`. A crossed group is
      named like `gender | municipality`, `girl | Oslo`. Pupils with no value are the group `(blank)`, or belong to
      the column's largest group when they are fewer than `min_group_size` and under 1% of it.

unit_tests:
  - name: blanks_that_could_move_the_largest_group_stay_apart
    model: tidy_group_cells
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('cohorts')
        rows: [{cohort_id: c, subject: s, grade: g}]
      - input: ref('adm_series')
        format: sql
        rows: select 's' as subject, 'g' as grade, 10 as min_group_size, [['town']] as groups
      - input: ref('tidy_cells')
        format: sql
        rows: >
          select 'c' as cohort_id, cell_id, took_part, map {'town': town} as labels
          from (values (0, 900, 'a'), (1, 9, null)) as cells (cell_id, took_part, town)
    expect:
      rows:
        - {group_value: all, cell_id: 0}
        - {group_value: all, cell_id: 1}
        - {group_value: a, cell_id: 0}
        - {group_value: (blank), cell_id: 1}

  - name: few_blanks_join_the_largest_group_and_columns_cross
    model: tidy_group_cells
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('cohorts')
        rows: [{cohort_id: c, subject: s, grade: g}]
      - input: ref('adm_series')
        format: sql
        rows: >
          select 's' as subject, 'g' as grade, 10 as min_group_size,
          [['gender'], ['gender', 'town'], ['not_in_this_year']] as groups
      - input: ref('tidy_cells')
        format: sql
        rows: >
          select 'c' as cohort_id, cell_id, took_part, map {'gender': gender, 'town': town} as labels
          from (values (0, 20, 'boy', 'a|b'), (1, 901, 'girl', null), (2, 9, null, 'a|b'))
          as cells (cell_id, took_part, gender, town)
    expect:
      rows:
        - {group_type: all, group_value: all, cell_id: 0}
        - {group_type: all, group_value: all, cell_id: 1}
        - {group_type: all, group_value: all, cell_id: 2}
        - {group_type: gender, group_value: boy, cell_id: 0}
        - {group_type: gender, group_value: girl, cell_id: 1}
        - {group_type: gender, group_value: girl, cell_id: 2}
        - {group_type: gender | town, group_value: boy | a||b, cell_id: 0}
        - {group_type: gender | town, group_value: girl | (blank), cell_id: 1}
        - {group_type: gender | town, group_value: girl | a||b, cell_id: 2}
