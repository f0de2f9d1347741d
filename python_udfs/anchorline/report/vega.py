"""Vega-Lite to SVG. Importing this starts the JavaScript engine, which takes longer than drawing a report."""

from typing import Any

import vl_convert


def to_svg(spec: dict[str, Any], style: dict[str, Any]) -> str:
    return vl_convert.vegalite_to_svg(spec, config=style, allowed_base_urls=[])


to_svg({"data": {"values": [{}]}, "mark": {"type": "text", "text": "0"}}, {})
