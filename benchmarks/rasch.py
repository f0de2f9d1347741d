"""Rasch joint maximum likelihood beside TAM's tam.jml, on the same scores.

python benchmarks/rasch.py
"""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from anchorline.numerics.rasch.joint import calibrate
from anchorline.numerics.rasch.simulation import PrePostDesign, draw_pairs
from anchorline.numerics.rasch.sitting import Sitting

# TAM centres the pupils and we the items, so both are compared from the items' mean.
TAM_SCRIPT = """
suppressMessages(library(TAM))
scores <- as.matrix(read.csv("scores.csv"))
seconds <- system.time(model <- tam.jml(scores, bias = FALSE, verbose = FALSE))[["elapsed"]]
centre <- mean(model$xsi)
result <- list(seconds = seconds, measures = model$xsi - centre, theta = model$theta - centre)
jsonlite::write_json(result, "result.json", digits = NA, auto_unbox = TRUE)
"""


def simulate(pupils: int, items: int) -> np.ndarray:
    design = PrePostDesign(pupils, anchors=tuple(np.linspace(-2, 2, items)), pre_only=(), post_only=(), pre_mean=0)
    return draw_pairs(np.random.default_rng(0), design).pre.scores


def fit(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    calibration = calibrate(Sitting(scores, np.ones(len(scores)), np.ones(scores.shape[1], np.int64)))
    return calibration.measures, calibration.pupil_measures()[0]


def run(pupils: int = 60_000, items: int = 50) -> list[dict]:
    scores = simulate(pupils, items)
    fit(simulate(500, 10))  # loads the compiled kernels, as TAM's time leaves out loading TAM
    started = time.perf_counter()
    measures, theta = fit(scores)
    seconds = time.perf_counter() - started

    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(scores).to_csv(Path(folder, "scores.csv"), index=False)
        subprocess.run(["Rscript", "-e", TAM_SCRIPT], cwd=folder, check=True, capture_output=True)
        peer = json.loads(Path(folder, "result.json").read_text())
    item_gap, pupil_gap = np.abs(measures - peer["measures"]).max(), np.abs(theta - peer["theta"]).max()
    return [
        {
            "case": f"Rasch joint maximum likelihood, {pupils:,} pupils x {items} items",
            "peer": "R TAM tam.jml",
            "our_seconds": seconds,
            "peer_seconds": peer["seconds"],
            "agreement": f"items within {item_gap:.1g} logits, pupils within {pupil_gap:.1g}",
        }
    ]


if __name__ == "__main__":
    print(pd.DataFrame(run()).to_string(index=False))
