"""Judges small profiles of the data with the Great Expectations suites in expectations/."""
