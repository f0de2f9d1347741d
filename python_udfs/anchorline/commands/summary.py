"""The short result tables that a command ends with."""

from collections.abc import Sequence
from typing import Any

import duckdb

from anchorline.study import Study

_MOST_ROWS = 20


def query_release(study: Study, query: str) -> list[tuple[Any, ...]]:
    with duckdb.connect(study.latest / "trends.duckdb", read_only=True) as connection:
        return connection.execute(query).fetchall()


def format_table(header: Sequence[str], rows: Sequence[Sequence[Any]], decimals: int = 1) -> str:
    def text(value: Any) -> str:
        return "" if value is None else f"{value:.{decimals}f}" if isinstance(value, float) else str(value)

    lines = [list(header), *([text(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]).rstrip() for line in lines
    )


def print_trends(study: Study) -> None:
    """Each series' newest year."""
    rows = query_release(
        study,
        """select trends.subject, trends.grade, trends.year, trends.pupil_count, trends.estimate, trends.base_year,
            format('{:+.1f}', changes.estimate), format('{:+.1f} to {:+.1f}', changes.ci_lower, changes.ci_upper),
            if(trends.status = 'published', if(trends.is_provisional, 'provisional', 'final'), trends.status)
        from scale_trends as trends
        left join scale_changes as changes
            on (trends.subject, trends.grade, trends.group_type, trends.base_year, trends.year)
            = (changes.subject, changes.grade, changes.group_type, changes.from_year, changes.to_year)
        where trends.group_type = 'all'
        qualify trends.year = max(trends.year) over (partition by trends.subject, trends.grade)
        order by all""",
    )
    _print(["subject", "grade", "year", "pupils", "mean", "since", "change", "95% interval", "status"], rows, 1)


def print_pre_post(study: Study) -> None:
    rows = query_release(
        study,
        """select subject, grade, pupil_count, estimate, format('{:+.2f} to {:+.2f}', ci_lower, ci_upper)
        from change_summary where metric = 'latent' order by all""",
    )
    _print(["subject", "grade", "pupils", "pre/post gain in logits", "95% interval"], rows, 2)


def print_release_place(study: Study) -> None:
    print(f"\nThe tables and report.html are in {study.latest}")


def _print(header: Sequence[str], rows: Sequence[Sequence[Any]], decimals: int) -> None:
    if rows:
        print("\n" + format_table(header, rows[:_MOST_ROWS], decimals))
    if len(rows) > _MOST_ROWS:
        print(f"... and {len(rows) - _MOST_ROWS} more series")
