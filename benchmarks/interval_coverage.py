"""How often do 95% intervals cover the truth under the textbook model?

python benchmarks/interval_coverage.py [RUNS]
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from threadpoolctl import threadpool_limits

from anchorline.numerics.design.responses import Responses
from anchorline.numerics.design.sampling import Sampling
from anchorline.numerics.linking.chain import calibrate_chain
from anchorline.numerics.linking.inputs import Cohort, Rules
from anchorline.numerics.simulation.series import AnchorDesign, draw_series

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.intervals import Figures

TEXTBOOK = Rules("2pl", population="normal", drift="large")
PUPILS, YEARS, GAP, YEARLY_CHANGE = 3000, 8, 0.3, 0.06
DESIGN = AnchorDesign(items=40, anchors=20, anchor_pupils=800, anchor_lifetime=5, partial_credit_every=10)
SCHOOL_SIZES, SCHOOL_EFFECTS = [10, 10, 60, 60], [0.4, -0.4, 0.3, -0.3]
CLUSTERS, BETWEEN_CLUSTERS = 100, 0.25


def census(rng, wander):
    is_girl = np.arange(PUPILS) % 2
    school = rng.permutation(np.r_[np.repeat(range(4), SCHOOL_SIZES), np.full(PUPILS - sum(SCHOOL_SIZES), -1)])
    effects = np.r_[SCHOOL_EFFECTS, 0][school] + GAP * (is_girl - 0.5)
    abilities = [rng.normal(YEARLY_CHANGE * year + effects, np.sqrt(1 - effects.var())) for year in range(YEARS)]
    cohorts = draw_series(rng, replace(DESIGN, wander=wander), abilities).cohorts
    chain = calibrate_chain(
        [Cohort(y, r, Sampling.of_pupils(r.weights)) for y, r in enumerate(cohorts)],
        TEXTBOOK,
    )
    if chain.failure:
        return {"runs that stopped": [True]}
    schools, base_schools = Figures(chain, YEARS - 1, school), Figures(chain, 0, school)
    truths = np.array(SCHOOL_EFFECTS) + [GAP * (is_girl[school == n].mean() - 0.5) for n in range(4)]
    covered = [schools.level(n).covers(YEARLY_CHANGE * (YEARS - 1) + truths[n]) for n in range(4)]
    return _national(chain, is_girl) | {
        "school of 10": covered[:2],
        "school of 60": covered[2:],
        "school of 10, base year": [base_schools.level(n).covers(truths[n]) for n in (0, 1)],
    }


def sample(rng, wander):
    """Schools are drawn, and those above the mean are drawn twice as often and weigh half as much."""
    school, is_girl = rng.permutation(PUPILS) % CLUSTERS, np.arange(PUPILS) % 2
    abilities, weights = [], []
    for year in range(3):
        effects = np.abs(rng.normal(0, BETWEEN_CLUSTERS**0.5, CLUSTERS)) * rng.choice([-1, 1, 1], CLUSTERS)
        within = rng.normal(GAP * (is_girl - 0.5), np.sqrt(1 - BETWEEN_CLUSTERS - GAP**2 / 4))
        abilities.append(YEARLY_CHANGE * year + effects[school] + within)
        weights.append(np.split(np.where(effects[school] > 0, 1.0, 2.0), [DESIGN.anchor_pupils]))
    cohorts = []
    for year, drawn in enumerate(draw_series(rng, replace(DESIGN, wander=wander), abilities).cohorts):
        forms = [replace(form, weights=own) for form, own in zip(drawn.forms, weights[year], strict=True)]
        responses = Responses.with_unit_mean_weight(forms)
        cohorts.append(Cohort(year, responses, Sampling.of_clusters(responses.weights, school)))
    chain = calibrate_chain(cohorts, TEXTBOOK)
    return {"runs that stopped": [True]} if chain.failure else _national(chain, is_girl)


def _national(chain, is_girl):
    last = len(chain.links) - 1
    mean = YEARLY_CHANGE * last
    base, second, newest = (Figures(chain, year, None, [0.1, 0.5], [0.67]) for year in (0, 1, last))
    return {
        "change, one year": [second.change_since(base).covers(YEARLY_CHANGE)],
        "change, whole chain": [newest.change_since(base).covers(mean)],
        "change, newest year": [newest.change_since(Figures(chain, last - 1)).covers(YEARLY_CHANGE)],
        "10th percentile": [newest.level(figure=1).covers(mean + ndtri(0.1))],
        "median": [newest.level(figure=2).covers(mean)],
        "10th percentile, base year": [base.level(figure=1).covers(ndtri(0.1))],
        "share in the top level": [newest.level(figure=4).covers(ndtr(mean - 0.67))],
        "gender gap": [Figures(chain, last, is_girl).gap().covers(GAP)],
        "years that lost an anchor": [
            any(check.freed_because == "drift" for check in link.anchor_checks.values()) for link in chain.links[1:]
        ],
        "runs that stopped": [False],
    }


def _run(study, wander, seed):
    threadpool_limits(1)
    return study(np.random.default_rng(seed), wander)


def run(runs=1000):
    studies = {"census": (census, 0), "census, wander 0.1": (census, 0.1), "weighted sample of schools": (sample, 0)}
    outcomes = defaultdict(lambda: defaultdict(list))
    with ProcessPoolExecutor() as pool:
        for name, study in studies.items():
            for result in pool.map(partial(_run, *study), range(runs), chunksize=20):
                for figure, hits in result.items():
                    outcomes[name][figure] += hits
    return pd.DataFrame({name: {f: 100 * np.mean(h) for f, h in found.items()} for name, found in outcomes.items()})


if __name__ == "__main__":
    print(run(*map(int, sys.argv[1:])).round(1).to_string(na_rep=""))
