"""How often the default model's 95% intervals hold the truth, on tests that break the textbook's assumptions.

python benchmarks/design_coverage.py RUNS PUPILS [PUPILS ...]
"""

import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from anchorline.numerics.linking.chain import calibrate_chain
from anchorline.numerics.linking.inputs import Rules

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.designs import CHANGE, DESIGNS
from support.intervals import Figures

ONLY = os.environ.get("BENCHMARK_CASES", "")
RANKS = np.array([0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95])
CUTS = np.array([-1.0, 0, 1.5])


def run(runs, sizes):
    """Percentages of runs. `outer` is the 5th and 95th percentile alone; the last five say what was chosen."""
    with ProcessPoolExecutor(initializer=threadpool_limits, initargs=(1,)) as pool:
        for pupils, design in product(sizes, filter(re.compile(ONLY).search, DESIGNS)):
            rows = pd.DataFrame(pool.map(partial(one_run, design, pupils), range(runs), chunksize=5))
            yield {"design": design, "pupils": pupils} | (100 * rows.astype(float).mean()).round(1).to_dict()


def one_run(name, pupils, seed):
    design = DESIGNS[name](np.random.default_rng([list(DESIGNS).index(name), pupils, seed]), pupils)
    chain = calibrate_chain(design.cohorts, Rules())
    if chain.failure:
        return {"stopped": True}
    years = [Figures(chain, year, percentiles=RANKS, cuts=CUTS) for year in (0, 1)]
    held = []
    for figures, shift in zip(years, (0, CHANGE), strict=True):
        shares = np.diff(design.standard.cdf(CUTS - shift), prepend=0, append=1)
        truths = np.r_[shift + design.standard.ppf(RANKS), shares]
        held.append([figures.level(figure=place).covers(truth) for place, truth in enumerate(truths, start=1)])
    percentiles, shares = np.split(np.array(held), [len(RANKS)], axis=1)
    chosen = {choice.choice for link in chain.links for choice in link.choices.values()}
    return {
        "mean": years[1].level().covers(CHANGE),
        "change": years[1].change_since(years[0]).covers(CHANGE),
        "percentiles": percentiles.mean(),
        "outer": percentiles[:, [0, -1]].mean(),
        "level_shares": shares.mean(),
        **{choice: choice in chosen for choice in ("3pl", "shaped", "tracked")},
        "freed": any(check.freed_because for check in chain.links[1].anchor_checks.values()),
        "stopped": False,
    }


if __name__ == "__main__":
    runs, *sizes = map(int, sys.argv[1:])
    for number, row in enumerate(run(runs, sizes)):
        for cells in [row.keys()] * (number == 0) + [row.values()]:
            print("|", " | ".join(map(str, cells)), "|", flush=True)
