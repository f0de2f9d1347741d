"""The functions behind the macros calibrate, percentiles and probability_trend."""

from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa

from anchorline.own_table import probability, scale
from anchorline.own_table.arguments import BadInput
from anchorline.own_table.pupils import Series, read_series
from anchorline.own_table.query import PUPILS, figures_query
from anchorline.settings.schema import SeriesSettings
from anchorline.udfs.declare import rows, udf

_ESTIMATE = "estimate double, standard_error double, ci_lower double, ci_upper double, pupil_count integer"
_STEPS = rows("item varchar, step integer, discrimination double, difficulty double, guessing double")


def _figures_udf(fields: str) -> Any:
    return udf(rows(PUPILS), "varchar", returns=f"struct(problem varchar, figures {rows(f'year integer, {fields}')})")


@udf("varchar", "varchar", "varchar", returns="varchar")
def macro_query(macro: str, table: str, arguments: str) -> str:
    """SQL for `query()`. The dbt macros and the DuckDB table macros both run it."""
    return figures_query(macro, table, arguments)


@_figures_udf(f"{_ESTIMATE}, sd double, freed_anchors varchar[], excluded_items varchar[], items {_STEPS}")
def calibrate_of_pupils(pupils: pa.Table, settings: str) -> dict[str, Any]:
    return _result(scale.means, pupils, settings)


@_figures_udf(f"percentile double, {_ESTIMATE}")
def percentiles_of_pupils(pupils: pa.Table, settings: str) -> dict[str, Any]:
    return _result(scale.percentiles, pupils, settings)


@_figures_udf(f"{_ESTIMATE}, p_value double, reference_year integer, is_two_way boolean")
def probability_trend_of_pupils(pupils: pa.Table, settings: str) -> dict[str, Any]:
    return _result(probability.probability_trend, pupils, settings)


def _result(
    figures: Callable[[Series, SeriesSettings], Iterator[scale.Row]], pupils: pa.Table, settings_json: str
) -> dict[str, Any]:
    """The problem goes back as a value, since DuckDB would wrap an exception in a traceback."""
    settings = SeriesSettings.model_validate_json(settings_json)
    try:
        series = read_series(pupils, settings.blanks, settings.form_assignment) if len(pupils) else None
        return {"problem": None, "figures": list(figures(series, settings)) if series and series.years else []}
    except BadInput as problem:
        return {"problem": str(problem), "figures": []}
