"""The suites' four kinds of expectation, judged without starting Great Expectations."""

from collections.abc import Callable
from math import inf
from typing import Any

_HOLDS: dict[str, Callable[..., bool]] = {
    "expect_column_values_to_be_null": lambda value: False,
    "expect_column_values_to_be_in_set": lambda value, value_set: value in value_set,
    "expect_column_values_to_not_be_in_set": lambda value, value_set: value not in value_set,
    "expect_column_values_to_be_between": lambda value, min_value=-inf, max_value=inf, strict_max=False: (
        min_value <= value <= max_value and not (strict_max and value == max_value)
    ),
}


def failing_rows(checks: list[dict[str, Any]], profiles: dict[str, list[dict[str, Any]]]) -> list[list[int]]:
    """A null or NaN passes every check."""
    failing = []
    for check in checks:
        holds, arguments = _HOLDS[check["expectation"]], dict(check["arguments"])
        column = arguments.pop("column")
        values = enumerate(row[column] for row in profiles[check["profile"]])
        failing.append([row for row, own in values if own is not None and own == own and not holds(own, **arguments)])
    return failing
