checks:
  - profile: input_problems
    expectation: expect_column_values_to_be_null
    arguments: {column: message}
    message: "{message}"
