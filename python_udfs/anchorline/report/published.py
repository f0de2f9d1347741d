"""The published tables, and the series in them."""

from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

Row = dict[str, Any]

# A stored release may lack this table, and was then made with the textbook model.
_NO_CHOICES = """create temp table model_choices (
    subject varchar, grade varchar, year integer, question varchar, choice varchar
)"""
# Temporary, so the database stays read-only. `unit` is a tenth of an SD: one point on the default scale.
_VIEWS = """
    create temp table national as from scale_trends where group_type = 'all';
    create temp table departures as from model_choices where choice in ('3pl', 'rasch', 'shaped', 'tracked');
    create temp table new_scales as
    select subject, grade, year from national
    qualify coalesce(base_year, 0) <> lag(coalesce(base_year, 0)) over (partition by subject, grade order by year);
    create temp table series as
    with found as (
        select subject, grade, false as is_pre_post, coalesce(arg_min(sd, year) / 10, 1) as unit from national
        group by all
        union all
        select distinct subject, grade, true, 0.1 from change_summary
    )
    select
        *,
        row_number() over (
            order by is_pre_post, try_cast(grade as double), lower(grade), lower(subject)
        ) as series,
        coalesce(
            nullif(concat_ws(', ', nullif(subject, 'all'), 'grade ' || nullif(grade, 'all')), ''), 'All pupils'
        ) as name,
        greatest(0, 1 - round(log10(unit)))::integer as decimals
    from found
"""


@dataclass(frozen=True)
class Series:
    number: int
    name: str
    subject: str
    grade: str
    is_pre_post: bool
    unit: float
    decimals: int

    def points(self, value: float, more_decimals: int = 0) -> str:
        return f"{value:z.{self.decimals + more_decimals}f}".replace("-", "\N{MINUS SIGN}")

    def signed(self, value: float) -> str:
        return ("+" if round(value, self.decimals) > 0 else "") + self.points(value)


class Published:
    def __init__(self, connection: DuckDBPyConnection) -> None:
        self._connection = connection
        if ("model_choices",) not in connection.sql("show tables").fetchall():
            connection.execute(_NO_CHOICES)
        connection.execute(_VIEWS)
        listed = connection.sql(
            "select series, name, subject, grade, is_pre_post, unit, decimals from series order by series"
        )
        self.series = {row[0]: Series(*row) for row in listed.fetchall()}

    def rows(self, query: str, **parameters: str) -> list[Row]:
        result = self._connection.execute(query, parameters)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def rows_of(self, series: list[Series], query: str, **parameters: str) -> list[Row]:
        """The query joins `shown`, which holds these series."""
        if not series:
            return []
        shown = f"from series where series in {[each.number for each in series]}"
        return self.rows(f"with shown as ({shown}) from ({query}) order by all", **parameters)
