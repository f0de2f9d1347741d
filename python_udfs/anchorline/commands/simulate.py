"""anchorline simulate"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from anchorline.commands.summary import format_table
from anchorline.numerics.linking.scaling import FEWEST_ANCHORS
from anchorline.numerics.simulation.recovery import RecoveryDesign, recover_change
from anchorline.numerics.simulation.series import AnchorDesign
from anchorline.refusal import Refusal
from anchorline.report.charts import render
from anchorline.udfs.workers import run_rows

_PUPILS = {"all": "All pupils", "anchor": "Anchor pupils", "other": "Other pupils"}


def run(
    folder: Path,
    runs: int,
    pupils: int,
    anchor_pupils: int,
    items: int,
    anchors: int,
    change: float,
    sd: float,
    seed: int,
    scheduler: str | None,
) -> dict[str, Any]:
    demands = {
        "--anchor-pupils can be at most --pupils.": anchor_pupils <= pupils,
        f"--anchors must be from {FEWEST_ANCHORS} to --items.": FEWEST_ANCHORS <= anchors <= items,
        "--change must be from -3 to 3, and not 0: the result is a share of it.": 0 < abs(change) <= 3,
        "--sd must be from 0.25 to 4.": 0.25 <= sd <= 4,
    }
    if not all(demands.values()):
        raise Refusal(*(demand for demand, is_met in demands.items() if not is_met))
    design = RecoveryDesign(AnchorDesign(items, anchors, anchor_pupils), pupils, change, sd, seed)
    print(f"Simulating and linking {runs} pairs of cohorts ...", flush=True)
    found = run_rows(recover_change, [(design, number) for number in range(1, runs + 1)], scheduler)
    results = pd.DataFrame([asdict(recovery) for recoveries in found for recovery in recoveries])
    if results.empty:
        raise Refusal("None of the data sets could be linked. Raise --anchor-pupils or --anchors.")

    folder.mkdir(parents=True, exist_ok=True)
    results.to_csv(folder / "recovery.csv", index=False)
    (folder / "recovery.svg").write_text(render(_violins(results)), encoding="utf-8")
    ratios = results.groupby(["method", "pupils"]).ratio
    table = (
        ratios.quantile([0.5, 0.025, 0.975]).unstack()[[0.5, 0.025, 0.975]].assign(sd=ratios.std() * abs(change) * 10)
    )
    print("\nEstimated change as a share of the true change:\n")
    header = ["method", "pupils", "median", "2.5%", "97.5%", "SD in points"]
    print(format_table(header, table.reset_index().to_numpy().tolist(), decimals=2))
    if unlinked := sum(not recoveries for recoveries in found):
        print(f"\n{unlinked} of {runs} data sets could not be linked, and are left out.")
    print("\n" + (message := f"recovery.csv and recovery.svg are in {folder.absolute()}"))
    return {"outcome": "simulated", "message": message}


def _violins(results: pd.DataFrame) -> dict[str, Any]:
    ratio = {"type": "quantitative", "title": "Estimated change / true change"}
    density = {"type": "quantitative", "axis": None}
    violin = {
        "transform": [
            {"density": "ratio", "groupby": ["method", "pupils"], "resolve": "independent", "steps": 60},
            {"joinaggregate": [{"op": "max", "field": "density", "as": "peak"}], "groupby": ["method", "pupils"]},
            {"calculate": "datum.density / datum.peak", "as": "right"},
            {"calculate": "-datum.right", "as": "left"},
        ],
        "mark": {"type": "area", "orient": "horizontal", "opacity": 0.8},
        "encoding": {"y": {"field": "value", **ratio}, "x": {"field": "left", **density}, "x2": {"field": "right"}},
    }
    median = {
        "mark": {"type": "rule", "color": "black"},
        "encoding": {"y": {"aggregate": "median", "field": "ratio", **ratio}},
    }
    truth = {"mark": {"type": "rule", "strokeDash": [4, 4], "color": "gray"}, "encoding": {"y": {"datum": 1}}}
    return {
        "title": {
            "text": "How much of a known change each method finds",
            "subtitle": "Solid: median. Dashed: the truth.",
        },
        "data": {"values": results.replace({"pupils": _PUPILS}).to_dict("records")},
        "facet": {"row": {"field": "pupils", "title": None}, "column": {"field": "method", "title": None}},
        "spec": {"width": 140, "height": 170, "layer": [violin, median, truth]},
    }
