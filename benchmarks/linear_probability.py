"""The linear probability models beside R fixest and pyfixest, in CPU-seconds on one thread.

Each starts from its own layout in memory: ours from forms, the peers from the long rows that enter the regression.
"""

import importlib.util
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from timing import quickest

from anchorline.numerics.checks.linear_probability import LEFT_OUT, Sample, compare_groups
from anchorline.numerics.simulation.series import AnchorDesign, draw_series

FIXEST = """
suppressMessages({library(fixest); library(data.table)})
setFixest_nthreads(1); setDTthreads(1)
long <- fread(commandArgs(TRUE)[1])[, group := factor(group)]
regress <- function() {
  fit <- feols(share ~ group | item, long, cluster = c("pupil", "item"), notes = FALSE)
  c(coef(fit), se(fit))
}
seconds <- min(replicate(3, sum(system.time(regress())[1:2])))
cat(jsonlite::toJSON(list(seconds, unname(regress())), digits = NA, auto_unbox = TRUE))
"""


def run(pupils=60_000, years=8):
    """`agreement` is the largest difference in an estimate or its standard error."""
    rng = np.random.default_rng(0)
    design = AnchorDesign(anchor_pupils=pupils * 7 // 120, anchor_lifetime=5, partial_credit_every=12)
    series = draw_series(rng, design, [rng.normal(0.05 * year, 1, pupils) for year in range(years)])
    is_anchor_pupil = np.arange(pupils) < design.anchor_pupils
    max_scores = series.items.top_scores.astype(float)

    year_counts = np.bincount(np.concatenate([cohort.forms[0].items for cohort in series.cohorts]))
    anchors = np.flatnonzero(year_counts > 1)
    trend = [
        Sample(cohort.keeping(anchors), np.where(is_anchor_pupil, year, LEFT_OUT))
        for year, cohort in enumerate(series.cohorts)
    ]
    first = series.cohorts[0]
    common = np.intersect1d(*(form.items for form in first.forms))
    cases = {
        f"linear probability trend, {years} years": (trend, years, max_scores[anchors]),
        "anchor representativeness, one year": (
            [Sample(first.keeping(common), is_anchor_pupil.astype(int))],
            2,
            max_scores[common],
        ),
    }
    peers = {"R fixest": _fixest} if shutil.which("Rscript") else {}
    peers |= {"pyfixest": _pyfixest} if importlib.util.find_spec("pyfixest") else {}

    results = []
    with threadpool_limits(1):
        for case, arguments in cases.items():
            our_seconds, ours = quickest(_ours, *arguments)
            long = _long_rows(arguments[0], arguments[2])
            for peer, regress in peers.items():
                peer_seconds, theirs = regress(long)
                times = {"our_seconds": our_seconds, "peer_seconds": peer_seconds}
                results.append({"case": case, "peer": peer, **times, "agreement": float(np.abs(ours - theirs).max())})
    return results


def _ours(samples, group_count, max_scores):
    effects = compare_groups(samples, group_count, max_scores)
    return np.r_[effects.estimates[1:], effects.standard_errors[1:]]


def _long_rows(samples, max_scores):
    frames, first = [], 0
    groups = np.concatenate([sample.groups for sample in samples])
    for form in (form for sample in samples for form in sample.responses.forms):
        pupils = np.repeat(first + np.arange(len(form.scores)), len(form.items))
        items, shares = np.tile(form.items, len(form.scores)), (form.scores / max_scores[form.items]).ravel()
        frames.append(pd.DataFrame({"pupil": pupils, "group": groups[pupils], "item": items, "share": shares}))
        first += len(form.scores)
    return pd.concat(frames, ignore_index=True).query("group != @LEFT_OUT")


def _fixest(long):
    with tempfile.TemporaryDirectory() as folder:
        script, rows = Path(folder, "regress.R"), Path(folder, "long.csv")
        script.write_text(FIXEST)
        long.to_csv(rows, index=False)
        return json.loads(subprocess.run(["Rscript", script, rows], stdout=subprocess.PIPE, check=True).stdout)


def _pyfixest(long):
    import pyfixest

    def regress():
        fit = pyfixest.feols("share ~ C(group) | item", long, vcov={"CRV1": "pupil + item"})
        return np.r_[fit.coef(), fit.se()]

    return quickest(regress)
