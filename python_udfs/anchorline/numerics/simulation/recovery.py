"""The national-test paper's recovery study: how much of a known change does each linking method find?"""

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.calibration.likelihood import posterior_means
from anchorline.numerics.design.sampling import Sampling
from anchorline.numerics.linking import variants
from anchorline.numerics.linking.chain import calibrate_chain
from anchorline.numerics.linking.concurrent import calibrate_concurrently
from anchorline.numerics.linking.inputs import Cohort, Rules
from anchorline.numerics.simulation.series import AnchorDesign, draw_series


@dataclass(frozen=True)
class RecoveryDesign:
    anchors: AnchorDesign
    pupils: int
    change: float  # the second cohort's mean; the first is N(0, 1)
    sd: float
    seed: int


@dataclass(frozen=True)
class Recovery:
    run: int
    method: str
    pupils: str  # "all", "anchor" or "other"
    ratio: float  # estimated change / true change


def recover_change(design: RecoveryDesign, run: int) -> list[Recovery]:
    """One data set by three methods; nothing when it could not be linked.

    A kind of pupil's change is that in its mean EAP score. Under a free population, that of all pupils is
    the change in the estimated population mean.
    """
    rng = np.random.default_rng([design.seed, run])
    abilities = [rng.normal(0, 1, design.pupils), rng.normal(design.change, design.sd, design.pupils)]
    series = draw_series(rng, design.anchors, abilities)
    cohorts = [
        Cohort(year, responses, Sampling.of_pupils(responses.weights)) for year, responses in enumerate(series.cohorts)
    ]
    chain = calibrate_chain(cohorts, Rules(item_model="2pl", population="normal", drift="keep"))
    if chain.failure:
        return []

    concurrent = calibrate_concurrently(chain.links)
    fits = {"fcip": [link.fit for link in chain.links], "fixed_population": variants.fixed_population(chain.links)}
    models = {method: [(fit.items, fit.populations[0]) for fit in fitted] for method, fitted in fits.items()}
    models["concurrent"] = list(zip(concurrent.cohort_items, concurrent.fit.populations, strict=True))

    anchor_pupils = design.anchors.anchor_pupils
    kinds = {"all": np.s_[:], "anchor": np.s_[:anchor_pupils], "other": np.s_[anchor_pupils:]}
    results = []
    for method, model in models.items():
        first, second = (
            posterior_means(link.packed.responses, *fitted) for link, fitted in zip(chain.links, model, strict=True)
        )
        changes = {kind: second[pupils] - first[pupils] for kind, pupils in kinds.items()}
        results += [
            Recovery(run, method, kind, gains.mean() / design.change) for kind, gains in changes.items() if len(gains)
        ]
    return results
