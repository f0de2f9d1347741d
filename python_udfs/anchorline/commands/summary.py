"""The short result tables that a command ends with."""

from collections.abc import Sequence
from typing import Any

import duckdb

from anchorline.publishing.database import read_parquet
from anchorline.study import Study

_MOST_ROWS = 20
_MOST_CHANGES = _MOST_NOTICES = 10


def query_draft(study: Study, query: str) -> list[tuple[Any, ...]]:
    return [tuple(row.values()) for row in _rows(study, query)]


def _rows(study: Study, query: str) -> list[dict[str, Any]]:
    """From Parquet, because a reviewer can lock the draft's trends.duckdb."""
    with duckdb.connect() as connection:
        for table in (path.stem for path in study.draft.glob("*.parquet") if path.stem in query):
            connection.execute(f"create view {table} as from {read_parquet(study.draft, table)}")
        return connection.sql(query).to_arrow_table().to_pylist()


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
    rows = query_draft(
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
    rows = query_draft(
        study,
        """select subject, grade, pupil_count, estimate, format('{:+.2f} to {:+.2f}', ci_lower, ci_upper)
        from change_summary where metric = 'latent' order by all""",
    )
    _print(["subject", "grade", "pupils", "pre/post gain in logits", "95% interval"], rows, 2)


def largest_changes(study: Study) -> list[dict[str, Any]]:
    """Of the means: the other figures follow them."""
    means = "table_name in ('scale_trends', 'change_summary') and kind <> 'new'"
    return _rows(study, f"from changes where {means} order by rank limit {_MOST_CHANGES}")


def print_changes(study: Study, largest: list[dict[str, Any]]) -> None:
    if counts := query_draft(study, "select count(*), kind from changes group by kind order by kind"):
        print(f"\nAgainst the last release: {', '.join(f'{count:,} {kind}' for count, kind in counts)}.", end=" ")
        print(f"{study.draft / 'changes.csv'} lists them.")
    names = "subject", "grade", "year", "group_type", "group_value", "old_value", "new_value", "change"
    rows = [[row[name] for name in names] for row in largest]
    _print(["subject", "grade", "year", "grouping", "group", "released", "draft", "move"], rows, 2)


def notices(study: Study) -> list[dict[str, Any]]:
    return sorted(_rows(study, "from notices"), key=lambda notice: notice["severity"] != "warning")


def print_notices(found: list[dict[str, Any]]) -> None:
    # Files that are not read were named as the build met them, since a refusal may follow from that.
    shown = [notice for notice in found if notice["code"] != "not_read"]
    print(end="\n" * bool(shown))
    for notice in shown[:_MOST_NOTICES]:
        print("{severity} {code}, {place}: {message} {remedy}".format_map(notice))
    if len(shown) > _MOST_NOTICES:
        print(f"... and {len(shown) - _MOST_NOTICES:,} more, which --json and the draft's notices.csv list")


def _print(header: Sequence[str], rows: Sequence[Sequence[Any]], decimals: int) -> None:
    if rows:
        print("\n" + format_table(header, rows[:_MOST_ROWS], decimals))
    if len(rows) > _MOST_ROWS:
        print(f"... and {len(rows) - _MOST_ROWS} more series")
