checks:
  - profile: link_failures
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: problem, value_set: [not_converged]}
    message: >-
      The calibration of {year} in {series} did not converge. Look for items that nearly every pupil gets right or
      wrong, or that repeat another item, and set `use` to `no` for them in items.csv. Failing that, set `item_model: 2pl`
      and `population: normal` in anchorline.yml.

  - profile: link_failures
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: problem, value_set: [not_identified]}
    message: >-
      The responses of {year} in {series} do not identify a scale. Check that every form has at least three items
      that measure the same skill, and that the export holds the whole cohort.

  - profile: link_failures
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: problem, value_set: [too_few_items]}
    message: >-
      In {series}, {year} has fewer than three items that can be scaled (set aside: {items}). An item needs 20
      responses or more, some variation, and scores that rise with the other items'. Check that the export holds
      scores and the whole cohort.

  - profile: link_failures
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: problem, value_set: [too_few_anchors]}
    message: >-
      In {series}, {year} has fewer than three anchors that can link it to earlier years (set aside: {items}). An
      anchor needs 20 responses or more, now and in an earlier year in which it could be scaled. Add the missing
      responses, or start a new scale with `base_year`.

  - profile: link_failures
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: problem, value_set: [too_much_drift]}
    message: >-
      In {series}, so many anchors have drifted in {year} that the rest cannot be trusted to set the scale: {items}.
      Decide for each in items.csv: set `new_from` to {year} to make it a new item from then on, or `use` to `yes` to
      link on it anyway.

  - profile: link_failures
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: problem, value_set: [routed_or_tracked]}
    message: >-
      In {series}, the forms of {year} went to pupils of different ability, the responses do not show how, and the
      answer moves a mean by 0.1 points or more. In anchorline.yml, set `form_assignment: routed` if a pupil's answers
      in this test chose the form, or `form_assignment: tracked` if something else did, such as the school or a teacher.

  - profile: populations
    expectation: expect_column_values_to_be_in_set
    arguments: {column: is_finite, value_set: [true]}
    message: >-
      In {series}, the mean, the SD or the linking error of {year} is not a finite number. Check that year's anchors
      and weights.

  - profile: populations
    expectation: expect_column_values_to_be_between
    arguments: {column: mean, min_value: -4, max_value: 4}
    message: >-
      In {series}, the mean of {year} lies {mean:+.1f} SDs from the base year's, which is not plausible. Check that
      the anchors are the same items, scored the same way, as in earlier years.

  - profile: populations
    expectation: expect_column_values_to_be_between
    arguments: {column: sd, min_value: 0.25, max_value: 4}
    message: >-
      In {series}, the SD of {year} is {sd:.2f} times the base year's, which is not plausible. Check that the
      anchors are the same items, scored the same way, as in earlier years.
