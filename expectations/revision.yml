checks:
  - profile: changed_years
    expectation: expect_column_values_to_not_be_null
    arguments: {column: reason}
    message: >
      {year} in {series} {change}. {remedy} change to the data or settings, or build with
      --revise "the reason" (under plain dbt, set ANCHORLINE_REVISE).
