"""How often the pre/post tests find a gain that is not there, and how well they recover one that is.

python benchmarks/pre_post_coverage.py [STUDIES]
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats
from threadpoolctl import threadpool_limits

from anchorline.numerics.rasch.joint import NotEstimable, calibrate
from anchorline.numerics.rasch.latent import Pairs, fit_latent
from anchorline.numerics.rasch.linking import link
from anchorline.numerics.rasch.simulation import PrePostDesign, draw_pairs

THREE_ANCHORS = PrePostDesign()
FOUR_ANCHORS = PrePostDesign(anchors=(0.0, -1.0, 0.0, 1.0), pre_only=(-1.5, 0.5), post_only=(-0.5, 1.5))
CASES = {
    "3 anchors, no gain": THREE_ANCHORS,
    "3 anchors, gain of 1": replace(THREE_ANCHORS, gain=1.0),
    "4 anchors, no gain": FOUR_ANCHORS,
    "4 anchors, one displaced by 1, no gain": replace(FOUR_ANCHORS, displacement=1.0),
    "4 anchors, one displaced by 2, no gain": replace(FOUR_ANCHORS, displacement=2.0),
}


def analyse(pairs: Pairs, design: PrePostDesign) -> dict[str, float] | None:
    """As a build does under default settings. None when it would refuse."""
    try:
        pre, post = calibrate(pairs.pre), calibrate(pairs.post)
        linked = link(post, pre, may_free=design.is_anchor)
        latent = fit_latent(pairs, linked.is_kept)
        error = latent.standard_error()
    except NotEstimable:
        return None
    gains = post.pupil_measures()[0] - linked.linked.pupil_measures()[0]
    critical = stats.t.ppf(0.975, latent.degrees_of_freedom)
    return {
        "freed_one": linked.is_freed.any(),
        "latent_gain": latent.gain,
        "latent_misses": abs(latent.gain - design.gain) > critical * error,
        "theta_gain": gains.mean(),
        "theta_misses": abs(gains.mean() - design.gain) > critical * stats.sem(gains),
    }


def summarise(design: PrePostDesign, study_count: int) -> dict[str, float]:
    results = [analyse(draw_pairs(np.random.default_rng(seed), design), design) for seed in range(study_count)]
    built = pd.DataFrame([result for result in results if result])
    return {"refused": 1 - len(built) / study_count, **built.mean()}


if __name__ == "__main__":
    threadpool_limits(1)
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    print(pd.DataFrame({case: summarise(design, count) for case, design in CASES.items()}).T.round(3).to_string())
