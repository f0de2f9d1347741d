checks:
  - profile: changed_years
    expectation: expect_column_values_to_not_be_null
    arguments: {column: reason}
    message: >
      {year} in {series} {change}. {remedy} change to the data or settings, or build with
      --revise "the reason" (under plain dbt, set ANCHORLINE_REVISE).

  - &exposure
    profile: exposures
    expectation: expect_column_values_to_not_be_in_set
    arguments: {column: problem, value_set: [removed]}
    message: >
      Pupils who were released in {place} are gone from the exports, or have no scores now. Comparing two releases would
      show the results of just a few pupils. Put them back, or accept that: build with --revise "the reason" (under
      plain dbt, set ANCHORLINE_REVISE).
  - <<: *exposure
    arguments: {column: problem, value_set: [replaced]}
    message: >
      Most pupils who were released in {place} cannot be recognised in the exports, so late pupils cannot be protected.
      Keep each pupil's pupil_id the same in every delivery. If these really are other pupils, build with
      --revise "the reason" (under plain dbt, set ANCHORLINE_REVISE).
  - <<: *exposure
    arguments: {column: problem, value_set: [reweighted]}
    message: >
      The weights of just a few pupils who were released in {place} have changed, and comparing two releases would show
      their answers. Put the weights back, or accept that: build with --revise "the reason" (under plain dbt, set
      ANCHORLINE_REVISE).
  - <<: *exposure
    arguments: {column: problem, value_set: [unmatched]}
    message: >
      The count of {place} differs by {unmatched_count} from that of the last release, which has no ledger to say who
      was counted, and comparing the two would show those pupils' results. Release once from the files as they were,
      or accept that: build with --revise "the reason" (under plain dbt, set ANCHORLINE_REVISE).
