checks:
  - profile: undecided_blanks
    expectation: expect_column_values_to_be_between
    arguments: {column: movement, max_value: 0.1, strict_max: true}
    message: >-
      In {series}, there are blanks inside pupils' forms ({counts}), and whether they count as wrong {effect}.
      In anchorline.yml, set `blanks: wrong` if pupils saw these items and skipped them, or `blanks: missing` if
      they never saw them. If the test is adaptive, set `form_assignment: adaptive`.
