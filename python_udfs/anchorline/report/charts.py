"""Draws the small part of Vega-Lite that Anchorline writes, as SVG.

Vega itself needs V8, which reserves 64 GB of addresses and aborts under a lower limit.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from html import escape
from itertools import groupby
from types import SimpleNamespace
from typing import Any

import numpy as np

Spec = dict[str, Any]
Row = dict[str, Any]
Scale = Callable[[float], float]

to_svg = SimpleNamespace(start=lambda: None)  # There is no engine to start.

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
INK, GREY, RULE, _AXIS = "#1c2530", "#5b6673", "#e3e7ec", "#aab3bd"

_NO_AXIS: Spec = {"scale": {}, "axis": {"title": None, "values": []}}  # on a sheet with nothing to show
_CORNERS: dict[str, list[tuple[float, float]]] = {
    "square": [(-1, -1), (1, -1), (1, 1), (-1, 1)],
    "diamond": [(-1, 0), (0, -1), (1, 0), (0, 1)],
    "triangle-up": [(0, -0.87), (1, 0.87), (-1, 0.87)],
    "triangle-down": [(0, 0.87), (1, -0.87), (-1, -0.87)],
    "cross": [(-1, 0), (1, 0), (0, 0), (0, -1), (0, 1), (0, 0)],
}
_ATTRIBUTES = {
    "stroke": "stroke",
    "strokeWidth": "stroke-width",
    "strokeJoin": "stroke-linejoin",
    "fill": "fill",
    "fillOpacity": "fill-opacity",
    "opacity": "opacity",
    "fontSize": "font-size",
    "fontWeight": "font-weight",
}


def render(spec: Spec) -> str:
    if "row" in spec["facet"]:
        return violins(spec["data"]["values"], "{text}. {subtitle}".format_map(spec["title"]))
    width, height, layers = (spec["spec"][name] for name in ("width", "height", "layer"))
    encodings = {name: value for layer in layers for name, value in layer["encoding"].items()}
    x_axis, y_axis = (encodings.get(name, _NO_AXIS) for name in "xy")
    by_number = dict(zip(_grouped(spec["data"]["values"], "layer"), layers, strict=True))
    panels = [rows for _, rows in sorted(_grouped(spec["data"]["values"], "series").items())]
    x, x_ticks = _scale(x_axis, [], 0, width)
    y_scales = [_scale(y_axis, [row.get(name) for row in rows for name in ("y", "high")], height, 0) for rows in panels]
    left = 10 + 7 * max((len(label) for _, ticks in y_scales for label in ticks.values()), default=0)
    across, down = left + width + 12, height + 56 + 14 * bool(x_axis["axis"]["title"])

    parts = [_text(0, 8, spec["title"]["text"], align="left")]
    for place, (rows, (y, y_ticks)) in enumerate(zip(panels, y_scales, strict=True)):
        line, column = divmod(place, spec["columns"])
        parts.append(f'<g transform="translate({left + column * across} {46 + line * down})">')
        for at, label in y_ticks.items():
            parts += [_path([(0, at), (width, at)], stroke=RULE), _text(-6, at, label, align="right")]
        for at, label in x_ticks.items():
            parts += [_path([(at, height), (at, height + 5)], stroke=_AXIS), _text(at, height + 13, label)]
        parts.append(_path([(0, height), (width, height)], stroke=_AXIS))
        if title := x_axis["axis"]["title"]:
            parts.append(_text(width / 2, height + 28, title))
        for number, own in _grouped(rows, "layer").items():
            parts += _marks(by_number[number], own, x, y, width, height)
        parts.append("</g>")
    size = across * min(len(panels), spec["columns"]) + 12, down * math.ceil(len(panels) / spec["columns"]) + 16
    return _sheet(parts, *size)


def violins(rows: list[Row], title: str) -> str:
    """Of `ratio`, with a row for each kind of `pupils` and a column for each `method`."""
    axis = {"scale": {"padding": 8}, "axis": {"tickCount": 5}}
    y, ticks = _scale(axis, [0, 1, *(row["ratio"] for row in rows)], 170, 0)
    methods, kinds = sorted(_grouped(rows, "method")), sorted(_grouped(rows, "pupils").items())
    width, parts = 150 * len(methods), [_text(4, 10, title, align="left", color=INK, fontWeight="bold")]
    parts += [_text(125 + 150 * column, 32, method) for column, method in enumerate(methods)]
    for line, (kind, own) in enumerate(kinds):
        parts.append(f'<g transform="translate(50 {60 + 200 * line})">')
        parts.append(_text(0, -10, f"{kind}: estimated change / true change", align="left"))
        for at, label in ticks.items():
            parts += [_path([(0, at), (width, at)], stroke=RULE), _text(-6, at, label, align="right")]
        for method, runs in _grouped(own, "method").items():
            middle, places = 75 + 150 * methods.index(method), np.array([y(run["ratio"]) for run in runs])
            grid, bandwidth = np.linspace(places.min(), places.max(), 60), places.std() * len(runs) ** -0.2 or 1
            density = np.exp(-(((grid[:, None] - places) / bandwidth) ** 2) / 2).sum(axis=1)
            half, median = 65 * density / density.max(), float(np.median(places))
            outline = [*zip(middle - half, grid, strict=True), *zip(middle + half[::-1], grid[::-1], strict=True)]
            parts.append(_path(outline, fill=BLUE, opacity=0.8))
            parts.append(_path([(middle - 70, median), (middle + 70, median)], stroke=INK))
        parts += [_path([(0, y(1)), (width, y(1))], stroke=GREY, strokeDash=[4, 4]), "</g>"]
    return _sheet(parts, width + 60, 200 * len(kinds) + 40)


def _sheet(parts: list[str], width: int, height: int) -> str:
    frame = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" style="background:white"'
    font = 'font-family="Arial, Liberation Sans, Helvetica, sans-serif" font-size="11"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame} {font} fill="none">{"".join(parts)}</svg>'


def _grouped(rows: list[Row], name: str) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.get(name)].append(row)
    return groups


def _is_number(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def _scale(encoding: Spec, values: list[Any], start: float, end: float) -> tuple[Scale, dict[float, str]]:
    """From a value to its place, and the ticks' labels by place."""
    axis, known = encoding["axis"], encoding["scale"].get("domain") or list(filter(_is_number, values))
    low, high = min(known, default=0), max(known, default=0)
    margin = (high - low) / (abs(end - start) / (encoding["scale"].get("padding") or 1e-9) - 2)
    low, high = (low - margin, high + margin) if high - low > 1e-9 else (low - 1, high + 1)

    def scale(value: float) -> float:
        return start + (value - low) / (high - low) * (end - start)

    if "values" in axis:
        # A `labelExpr` names the values, highest first.
        labels = re.findall("'(.*?)'", axis.get("labelExpr", ""))[::-1] or [f"{each:.0f}" for each in axis["values"]]
        return scale, dict(zip(map(scale, axis["values"]), labels, strict=True))
    wanted = math.log10((high - low) / axis["tickCount"])
    steps = [first * 10.0 ** math.floor(wanted) for first in (1, 2, 5, 10)]
    step = min(steps, key=lambda each: abs(math.log10(each) - wanted))
    ticks = [step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1) if known]
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    return scale, {scale(tick): f"{tick:z,.{decimals}f}".replace("-", "\N{MINUS SIGN}") for tick in ticks}


def _marks(layer: Spec, rows: list[Row], x: Scale, y: Scale, width: float, height: float) -> Iterator[str]:
    mark, encoding = layer["mark"], layer["encoding"]
    kind, stroked = mark["type"], {"stroke": mark.get("color")} | mark
    fields = [encoding[name]["field"] for name in ("x", "y", "y2") if name in encoding]

    def is_known(row: Row) -> bool:
        return all(_is_number(row.get(name)) for name in fields)

    if kind in ("line", "area"):
        for own in _grouped(rows, "line").values():
            runs = [list(run) for known, run in groupby(sorted(own, key=lambda row: row["x"] or 0), is_known) if known]
            edges = [[(x(row["x"]), y(row["y"])) for row in run] for run in runs]
            if kind == "area":
                for edge, run in zip(edges, runs, strict=True):
                    edge += [(x(row["x"]), y(row["high"])) for row in reversed(run)]
            yield _path(*edges, **(stroked if kind == "line" else {"fill": mark["color"]} | mark))
        return
    for row in filter(is_known, rows):
        across = x(row["x"]) if "x" in encoding else mark.get("x", width / 2)
        down = y(row["y"]) if "y" in encoding else mark.get("y", height / 2)
        if kind == "text":
            yield _text(across + mark.get("dx", 0), down + mark.get("dy", 0), str(row["text"]), **mark)
        elif kind == "rule" and "x" not in encoding:
            yield _path([(0, down), (width, down)], **stroked)
        elif kind == "rule":
            ends = (down, y(row["high"])) if "y" in encoding else (0, height)
            yield _path([(across, end) for end in ends], **stroked)
        elif mark["opacity"]:
            size = row["size"] * encoding["size"]["scale"]["range"][1] if "size" in encoding else mark["size"]
            radius = math.sqrt(size) / 2
            if corners := _CORNERS.get(mark.get("shape")):
                yield _path([(across + radius * dx, down + radius * dy) for dx, dy in corners + corners[:2]], **mark)
            else:
                yield f'<circle cx="{across:.1f}" cy="{down:.1f}" r="{radius:.1f}"{_style(mark)}/>'


def _path(*runs: list[tuple[float, float]], **style: Any) -> str:
    steps = "".join("M" + "L".join(f"{x:.1f},{y:.1f}" for x, y in run) for run in runs)
    return f'<path d="{steps}"{_style(style)}/>' if steps else ""


def _text(x: float, y: float, text: str, /, align: str = "", color: str = GREY, **style: Any) -> str:
    anchor = {"left": "start", "right": "end"}.get(align, "middle")
    # A generous guess at the width, in ems: capitals and East Asian scripts are the wide ones.
    ems = sum(1 if letter.isupper() or letter in "mw@%" or letter > "\u2e7f" else 0.55 for letter in text)
    is_long = "limit" in style and ems * style["fontSize"] > style["limit"]
    squeeze = f' textLength="{style["limit"]}" lengthAdjust="spacingAndGlyphs"' if is_long else ""
    place = f'x="{x:.1f}" y="{y:.1f}" dy=".32em" text-anchor="{anchor}"{squeeze}'
    return f"<text {place}{_style(style | {'fill': color})}>{escape(text, quote=False)}</text>"


def _style(mark: Spec) -> str:
    dashes = f' stroke-dasharray="{" ".join(map(str, mark["strokeDash"]))}"' if "strokeDash" in mark else ""
    return "".join(f' {name}="{mark[key]}"' for key, name in _ATTRIBUTES.items() if key in mark) + dashes
