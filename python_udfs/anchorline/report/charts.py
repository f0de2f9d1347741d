"""Vega-Lite to SVG, in the report's style."""

from typing import Any

from anchorline.refusal import Failure
from anchorline.side_process import SideProcess

to_svg = SideProcess("anchorline.report.vega:to_svg")

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
INK, GREY, RULE = "#1c2530", "#5b6673", "#e3e7ec"

_TEXT = {"labelColor": GREY, "labelFontSize": 11, "titleColor": GREY, "titleFontSize": 11, "titleFontWeight": "normal"}
_STYLE = {
    # vl-convert measures text in Liberation Sans, whose widths are Arial's.
    "font": "Arial, Liberation Sans, Helvetica, sans-serif",
    "aria": False,
    "background": "white",
    "view": {"stroke": None},
    "mark": {"color": BLUE},
    "range": {"category": [BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY]},
    "axis": _TEXT | {"gridColor": RULE, "domainColor": "#aab3bd", "tickColor": "#aab3bd"},
    "axisX": {"grid": False},
    "axisY": {"domain": False, "ticks": False, "labelPadding": 6},
    "legend": _TEXT,
    "header": _TEXT,
    "title": {"color": INK, "anchor": "start"},
}


def render(spec: dict[str, Any]) -> str:
    """The spec must hold its data: nothing is fetched."""
    try:
        return to_svg(spec, _STYLE)
    except Failure:  # V8 reserves 64 GB of addresses, and aborts under a lower limit. The tables must still go out.
        return "<p>This chart could not be drawn on the machine that made the release.</p>"
