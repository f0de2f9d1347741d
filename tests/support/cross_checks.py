"""Stored R results for the cross-checks, and small simulated forms."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.design.responses import MISSING, Form
from anchorline.numerics.item_models import GRADED, PARTIAL_CREDIT
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.simulation.series import draw_items, draw_scores

REFERENCE = Path(__file__).parents[1] / "reference" / "cross_checks"
FIXEST = json.loads((REFERENCE / "fixest.json").read_text())
MIRT = json.loads((REFERENCE / "mirt.json").read_text())


def fixest_sample():
    return pd.read_csv(REFERENCE / "sample.csv").convert_dtypes()


def form_of(scores, weights=None):
    scores = np.ascontiguousarray(scores, np.uint8)
    return Form(np.arange(scores.shape[1]), scores, np.ones(len(scores)) if weights is None else weights)


def mirt_case(name, rows):
    """The form held under the key `rows`, its items and the population that mirt fitted."""
    case = MIRT[name]
    used = [range(len(intercepts) + 1) for intercepts in case["intercepts"]]
    items = Items.from_lists(
        case["slopes"], used, case["intercepts"], [GRADED if each else PARTIAL_CREDIT for each in case["is_graded"]]
    )
    scores = [[MISSING if character == "." else int(character) for character in row] for row in case[rows]]
    return form_of(scores), items, Population(case["mean"], case["sd"])


def simulated_form(rng, pupils, item_count=12, is_graded=False, missing=0.0):
    """A form answered by pupils from N(0, 1), and its items."""
    items = draw_items(rng, np.resize([2, 1, 1], item_count), "graded" if is_graded else "gpcm")
    scores = draw_scores(rng, items, rng.normal(size=pupils))
    scores[rng.random(scores.shape) < missing] = MISSING
    return form_of(scores), items
