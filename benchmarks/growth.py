"""Builds of ten times the pupils, years, items and series, beside the build that they grew from."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from calibration import ONLY
from studies import PUPILS, Shape, write_study

from builds import Yardstick, build_once, row

NATIONAL, SMALLER = Shape(), Shape(series=2, pupils=PUPILS // 3)


def run():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for name, shape, sizes in (
            ("national", NATIONAL, ["pupils"]),
            ("two series of 20,000", SMALLER, ["items", "years", "series"]),
        ):
            start = Yardstick(write_study(root / name, shape))
            for size in filter(re.compile(ONLY).search, sizes):
                grown = build_once(root, replace(shape, **{size: 10 * getattr(shape, size)}))
                yield row(f"ten times the {size}", name, grown, start.around())
