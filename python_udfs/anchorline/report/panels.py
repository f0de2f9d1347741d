"""Small multiples: a panel for each series, drawn from layers of rows.

A row has `series`, `x` and `y`, and as its mark needs them `low`, `high`, `line`, `text` and `size`. Users' labels
reach Vega only as `text`, never as keys or in expressions.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from anchorline.report.charts import BLUE, GREY, INK, render
from anchorline.report.published import Row, Series

_FIGURE_WIDTH = 840
_YEAR_WIDTH = 30
_PANELS_ON_A_SHEET = 12  # so that a printed page never has to cut one
_NO_HEADER = {"title": None, "labelExpr": "''", "labelFontSize": 0, "labelPadding": 0}  # a wrapped facet ignores null
_FIELDS = ("x", "y", "low", "high", "line", "text", "size")


@dataclass(frozen=True)
class Layer:
    rows: list[Row]
    mark: dict[str, Any]
    encoding: dict[str, Any] = field(default_factory=dict)
    label: str | None = None  # in the legend


@dataclass(frozen=True)
class Axes:
    y_title: str
    x_title: str | None = None  # None for years
    y: dict[str, Any] = field(default_factory=dict)  # Vega-Lite axis properties


@dataclass(frozen=True)
class Figure:
    key: str
    title: str
    reading: str
    tables: str
    legend: list[Layer]
    sheets: list[str]
    has_own_axes: bool


def _number(name: str) -> dict[str, Any]:
    return {"field": name, "type": "quantitative"}


def lines(rows: list[Row], label: str | None = None, colour: str = BLUE, **style: Any) -> Layer:
    """A row without `y` breaks its line."""
    mark = {"type": "line", "color": colour, "strokeWidth": 2, "strokeJoin": "round"} | style
    return Layer(rows, mark, {"detail": _number("line")}, label)


def dots(rows: list[Row], label: str | None = None, colour: str = BLUE, **style: Any) -> Layer:
    mark = {"type": "point", "stroke": colour, "fill": colour, "strokeWidth": 1.5, "size": 22, "opacity": 1} | style
    return Layer([row for row in rows if row["y"] is not None], mark, label=label)


def bubbles(rows: list[Row], label: str | None = None, colour: str = BLUE) -> Layer:
    """`size` is a share from 0 to 1."""
    mark = {"type": "point", "stroke": colour, "fill": colour, "fillOpacity": 0.3, "strokeWidth": 1, "opacity": 1}
    size = _number("size") | {"scale": {"domain": [0, 1], "range": [0, 2000]}, "legend": None}
    return Layer(rows, mark, {"size": size}, label)


def band(rows: list[Row], label: str | None = None, colour: str = BLUE) -> list[Layer]:
    """Rows come in order of series and year. A year with no neighbour would have no width, and gets a bar."""
    spans = [row | {"y": row["low"]} for row in rows]
    runs = [list(run) for _, run in groupby(spans, lambda row: (row["series"], row["line"], row["y"] is None))]
    lone = [run[0] for run in runs if len(run) == 1]
    style, high = {"color": colour, "opacity": 0.16}, {"y2": {"field": "high"}}
    return [
        Layer(spans, {"type": "area"} | style, high | {"detail": _number("line")}, label),
        Layer(lone, {"type": "rule", "strokeWidth": 10} | style, high),
    ]


def whiskers(rows: list[Row], label: str | None = None, colour: str = BLUE) -> Layer:
    spans = [row | {"y": row["low"]} for row in rows if row["low"] is not None]
    return Layer(spans, {"type": "rule", "color": colour, "strokeWidth": 1.5}, {"y2": {"field": "high"}}, label)


def texts(rows: list[Row], **style: Any) -> Layer:
    return Layer(rows, {"type": "text", "color": GREY, "fontSize": 10} | style, {"text": {"field": "text"}})


def level(rows: list[Row], label: str | None = None) -> Layer:
    """A line across the panel."""
    return Layer(rows, {"type": "rule", "color": GREY, "strokeWidth": 0.75}, {"x": None}, label)


def divider(rows: list[Row], label: str | None = None) -> Layer:
    """A line down the panel."""
    return Layer(rows, {"type": "rule", "color": INK, "strokeDash": [2, 3]}, {"y": None}, label)


def room(rows: list[Row]) -> Layer:
    """Not drawn, but the axes reach it."""
    return Layer(rows, {})


def draw(
    key: str, title: str, reading: str, tables: str, series: list[Series], layers: list[Layer], axes: Axes
) -> Iterator[Figure]:
    """The figure, unless there is nothing to draw."""
    layers = [layer for layer in layers if any(row.get("y", 0) is not None for row in layer.rows)]
    drawn = {row["series"] for layer in layers if _is_data(layer) for row in layer.rows if row["y"] is not None}
    if not drawn:
        return
    y_spans = _y_spans(layers, drawn)
    y_span = min(low for low, _ in y_spans.values()), max(high for _, high in y_spans.values())
    # Series on unlike scales would flatten each other on one axis.
    has_own_axes = y_span[1] - y_span[0] > 3 * max(high - low for low, high in y_spans.values())
    columns = _columns(series)
    x = _x_encoding(
        axes, sorted({row["x"] for layer in layers for row in layer.rows if row.get("x") is not None}), _width(columns)
    )

    marks = [
        replace(layer, rows=[row for row in layer.rows if row["series"] in drawn]) for layer in layers if layer.mark
    ]
    if has_own_axes:
        ends = [{"series": number, "y": y} for number, span in y_spans.items() for y in span]
        marks.append(Layer(ends, {"type": "point", "opacity": 0}, {"x": None}))
    notes = [{"series": each.number, "text": "Nothing to show"} for each in series if each.number not in drawn]
    marks += [_heading(series, _width(columns) + 8), _note(notes)]
    sheets = []
    for start in range(0, len(series), _PANELS_ON_A_SHEET):
        on_sheet = {each.number for each in series[start : start + _PANELS_ON_A_SHEET]}
        sheets.append(render(_spec(marks, on_sheet, columns, axes, x, None if has_own_axes else y_span)))
    legend = list({layer.label: layer for layer in layers if layer.label}.values())
    yield Figure(key, title, reading, tables, legend, sheets, has_own_axes)


def _is_data(layer: Layer) -> bool:
    return bool(layer.mark) and None not in layer.encoding.values()


def _y_spans(layers: list[Layer], drawn: set[int]) -> dict[int, tuple[float, float]]:
    values: dict[int, list[float]] = defaultdict(list)
    for layer in layers:
        for row in layer.rows:
            values[row["series"]] += [row[name] for name in ("y", "high") if row.get(name) is not None]
    return {number: (min(values[number]), max(values[number])) for number in sorted(drawn)}


def _columns(series: list[Series]) -> int:
    """A column for each subject where that makes a grid, since series are in order of grade and then subject."""
    subjects = len({each.subject for each in series})
    if subjects in (2, 3, 4) and len(series) % subjects == 0 and len(series) <= 3 * subjects:
        return subjects
    return {1: 1, 2: 2, 4: 2}.get(len(series), 3 if len(series) <= 9 else 4)


def _heading(series: list[Series], width: int) -> Layer:
    mark = {"type": "text", "x": 0, "y": -14, "align": "left", "limit": width, "fontSize": 12, "fontWeight": "bold"}
    rows = [{"series": each.number, "text": _shortened(each.name, width * 2 // 13)} for each in series]
    return Layer(rows, mark | {"color": INK}, {"x": None, "y": None, "text": {"field": "text"}})


def _shortened(name: str, length: int) -> str:
    """In the middle, since the grade at the end is what tells many series apart."""
    return name if len(name) <= length else f"{name[: (length - 1) // 2]}…{name[-(length // 2) :]}"


def _note(rows: list[Row]) -> Layer:
    return Layer(rows, {"type": "text", "color": GREY}, {"x": None, "y": None, "text": {"field": "text"}})


def _width(columns: int) -> int:
    return min(_FIGURE_WIDTH // columns - 38, 560)


def _x_encoding(axes: Axes, values: list[float], width: int) -> dict[str, Any]:
    first, last = values[0], values[-1]
    if axes.x_title:
        scale = {"domain": [first, last], "padding": 14, "nice": False}
        return {"scale": scale, "axis": {"title": axes.x_title, "tickCount": 6}}
    years: list[float] = []
    for year in reversed(values):
        if year == int(year) and (not years or (years[-1] - year) / (last - first + 0.6) * width >= _YEAR_WIDTH):
            years.append(year)
    axis = {"title": None, "format": "d", "values": years, "labelFlush": False, "labelOverlap": False}
    return {"scale": {"domain": [first - 0.3, last + 0.3], "nice": False}, "axis": axis}


def _spec(
    layers: list[Layer],
    series: set[int],
    columns: int,
    axes: Axes,
    x: dict[str, Any],
    y_span: tuple[float, float] | None,
) -> dict[str, Any]:
    y_scale = {"zero": False, "nice": False, "padding": 8} | ({"domain": y_span} if y_span else {})
    position = {
        "x": _number("x") | x,
        "y": _number("y") | {"scale": y_scale, "axis": {"title": None, "tickCount": 5} | axes.y},
    }
    rows, specs = [], []
    for number, layer in enumerate(layers):
        own = [
            {"series": row["series"], "layer": number} | {name: row[name] for name in _FIELDS if name in row}
            for row in layer.rows
            if row["series"] in series
        ]
        if own:
            rows += own
            encoding = {name: value for name, value in (position | layer.encoding).items() if value is not None}
            chosen = [{"filter": f"datum.layer == {number}"}]
            specs.append({"transform": chosen, "mark": layer.mark, "encoding": encoding})
    return {
        "data": {"values": rows},
        "title": {"text": axes.y_title, "fontSize": 11, "fontWeight": "normal", "color": GREY, "offset": 10},
        "facet": {"field": "series", "type": "ordinal", "header": _NO_HEADER},
        "columns": columns,
        "spacing": {"row": 20, "column": 18},
        "spec": {"width": _width(columns), "height": {1: 220, 2: 190, 3: 150}.get(columns, 110), "layer": specs},
        "resolve": {
            "axis": {"x": "independent", "y": "independent"},
            "scale": {"y": "shared" if y_span else "independent"},
        },
    }
