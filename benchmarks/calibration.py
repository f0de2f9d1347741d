"""Calibration of one national series beside its peers, in CPU-seconds on one thread, from responses in memory.

Our `fcip` time includes packing, the drift checks and all standard errors, which the peers are not asked for.
"""

import importlib.util
import json
import os
import re
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from studies import PUPILS
from timing import quickest

from anchorline.numerics.design.responses import MISSING, Form, Responses
from anchorline.numerics.design.sampling import Sampling
from anchorline.numerics.linking.chain import calibrate_chain
from anchorline.numerics.linking.concurrent import calibrate_concurrently
from anchorline.numerics.linking.inputs import Cohort, Rules
from anchorline.numerics.simulation.series import AnchorDesign, draw_series

SCRIPT = Path(__file__).with_suffix(".R")

PEER_LIMIT = int(os.environ.get("BENCHMARK_PEER_SECONDS", 900))
YEARS = int(os.environ.get("BENCHMARK_YEARS", 8))
ONLY = os.environ.get("BENCHMARK_CASES", "")

# Pinned to what the peers fit.
SETTINGS = {
    model: {"item_model": "3pl" if model == "3pl" else "2pl", "population": "normal"}
    | ({"polytomous_model": model} if model == "graded" else {})
    for model in (None, "gpcm", "graded", "3pl")
}
# method, model, share missing
CASES = {
    "fcip, partial credit": ("fcip", "gpcm", 0),
    "concurrent, partial credit": ("concurrent", "gpcm", 0),
    "fcip, binary items": ("fcip", None, 0),
    "fcip, 3PL": ("fcip", "3pl", 0),
    "fcip, graded": ("fcip", "graded", 0),
    "fcip, partial credit, 5% missing": ("fcip", "gpcm", 0.05),
}


def run():
    """`agreement` is the largest difference in a mean, in scale points; for one cohort alone, in a slope."""
    cases = {case: own for case, own in CASES.items() if re.search(ONLY, case)}
    series = {case: _simulate(model, missing) for case, (_, model, missing) in cases.items()}
    ours = {case: quickest(_ours, series[case], method, model) for case, (method, model, _) in cases.items()}
    results = _one_cohort() if re.search(ONLY, "one cohort") else []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        peers = {case: pool.submit(_in_r, series[case], method, model) for case, (method, model, _) in cases.items()}
    return [_row(case, "R mirt", ours[case], peer.result(), unit=10) for case, peer in peers.items()] + results


def seconds_for_mirt_to_link_one_cohort():
    return _in_r(_simulate("gpcm", 0, years=2), "one_link")[0]


def _simulate(model, missing, years=YEARS, anchors=20):
    rng = np.random.default_rng(9)
    design = AnchorDesign(
        anchors=anchors,
        anchor_pupils=PUPILS * 7 // 120 if anchors else 0,
        anchor_lifetime=5,
        partial_credit_every=12 if model in ("gpcm", "graded") else None,
        polytomous_model="graded" if model == "graded" else "gpcm",
        guessing=0.2 * (model == "3pl"),
    )
    cohorts = draw_series(rng, design, [rng.normal(0.06 * n, 1 + 0.02 * n, PUPILS) for n in range(years)]).cohorts
    for form in (form for cohort in cohorts for form in cohort.forms):
        form.scores[rng.random(form.scores.shape) < missing] = MISSING
    return cohorts


def _ours(series, method, model):
    # New objects, so that a repeat finds nothing cached.
    fresh = [Responses(tuple(Form(f.items, f.scores, f.weights) for f in responses.forms)) for responses in series]
    cohorts = [Cohort(year, responses, Sampling.of_pupils(responses.weights)) for year, responses in enumerate(fresh)]
    links = calibrate_chain(cohorts, Rules(**SETTINGS[model])).links
    if method == "slopes":
        return links[0].fit.items.slopes
    populations = (
        calibrate_concurrently(links).fit.populations if method == "concurrent" else [k.population for k in links]
    )
    return np.array([population.mean for population in populations])


def _one_cohort():
    series = _simulate(None, 0, years=1, anchors=0)
    scores = series[0].forms[0].scores.astype(int)
    peers = {"R mirt": _in_r(series, "slopes"), "R TAM": _in_r(series, "tam_slopes")}
    if importlib.util.find_spec("mirt"):
        from mirt import fit_mirt

        options = {"compute_standard_errors": False, "n_quadpts": 61}
        peers["Python mirt"] = quickest(lambda: fit_mirt(scores, **options).model.parameters["discrimination"])
    if importlib.util.find_spec("theta"):
        import theta

        peers["theta-irt"] = quickest(lambda: np.asarray(theta.fit(scores, "2PL").a))
    ours = quickest(_ours, series, "slopes", None)
    return [_row("one cohort, binary items", peer, ours, theirs, unit=1) for peer, theirs in peers.items()]


def _in_r(series, method, model=None):
    """(CPU-seconds, estimates); no estimates when the peer had to be stopped."""
    with tempfile.TemporaryDirectory() as folder:
        for year, responses in enumerate(series):
            forms = [pd.DataFrame(form.scores, columns=form.items, dtype="UInt8") for form in responses.forms]
            pd.concat(forms).replace(MISSING, pd.NA).add_prefix("item").to_csv(f"{folder}/{year}.csv", index=False)
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        command = ["Rscript", SCRIPT, folder, method, model or "gpcm"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=one_thread) as peer:
            stopper = threading.Timer(PEER_LIMIT, peer.terminate)
            stopper.start()
            output = peer.stdout.read()
            _, status, usage = os.wait4(peer.pid, 0)
            stopper.cancel()
    if os.WIFSIGNALED(status):
        return usage.ru_utime + usage.ru_stime, None
    return json.loads(output)


def _row(case, peer, ours, theirs, unit):
    agreement = None if theirs[1] is None else unit * float(np.abs(ours[1] - theirs[1]).max())
    return {"case": case, "peer": peer, "our_seconds": ours[0], "peer_seconds": theirs[0], "agreement": agreement}
