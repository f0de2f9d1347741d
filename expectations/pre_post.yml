checks:
  - &problem
    profile: calibration_problems
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: problem, value_set: [no_variation]}
    message: >
      The {occasion}-test of {series} cannot be calibrated: every pupil or item has the lowest or highest possible
      score once the others that do are set aside. Check the scoring of {items}, or add more pupils or items.
  - <<: *problem
    arguments: {column: problem, value_set: [disconnected]}
    message: >
      The {occasion}-test of {series} is disconnected: the scores do not say how hard {items} are beside the other
      items. Either no pupil answered items of both sets, or no one missed an easier item and solved a harder one.
      Add pupils who did, or set use to no for these items in items.csv.
  - <<: *problem
    arguments: {column: problem, value_set: [not_converged]}
    message: >
      The calibration of the {occasion}-test of {series} did not converge: a threshold of {items} has no finite
      estimate, usually because too few pupils have one of its scores. Merge rare scores in the export, add more
      pupils, or set use to no for these items in items.csv.
  - <<: *problem
    arguments: {column: problem, value_set: [too_few_anchors]}
    message: >
      The pre-test and post-test of {series} need 3 anchors to be linked, and have {item_count} ({items}). An anchor
      is an item of both tests on which pupils differ in each. Give such items the same name, join them with same_as
      in items.csv, or set complexity_factors and anchors_from_factors.
  - <<: *problem
    arguments: {column: problem, value_set: [too_much_drift]}
    message: >
      Too few anchors would link the pre-test and post-test of {series}: dropping the displaced ones ({items}) drops
      over a third, or leaves fewer than 3. Decide in items.csv: use yes keeps an anchor, and unlinked drops it. Or
      set drift: keep.
  - <<: *problem
    arguments: {column: problem, value_set: [gain_not_converged]}
    message: >
      The latent gain of {series} did not converge: the pupils who sat both tests are too few, or their scores too
      alike, to place the two populations. Add more pupils or items.

  - profile: anchor_agreement
    expectation: expect_column_values_to_be_between
    arguments: {column: correlation, min_value: 0.4}
    message: >
      The {anchor_count} anchors of {series} look like different items under the same names: their difficulties in the
      pre-test and the post-test correlate {correlation:.2f}. Give different items different names, or set use to
      unlinked for them in items.csv.

  - profile: blank_effects
    expectation: expect_column_values_to_be_between
    arguments: {column: shift_in_sds, max_value: 0.01}
    message: >
      The blanks in {series} matter: the gain is {gain:.2f} logits with them left out, and
      {gain_with_blanks_wrong:.2f} with them wrong. Set blanks: missing or blanks: wrong in anchorline.yml.
