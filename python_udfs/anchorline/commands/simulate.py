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
from anchorline.report.violins import violins
from anchorline.udfs.workers import run_rows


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
    (folder / "recovery.svg").write_text(violins(results), encoding="utf-8")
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
