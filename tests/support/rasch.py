"""Sittings and exports for the pre/post tests."""

import numpy as np
import pandas as pd

from anchorline.numerics.design.responses import MISSING
from anchorline.numerics.rasch.sitting import Sitting


def sitting(scores, weights=None, max_scores=None):
    """From rows of scores, with NaN or MISSING where an item was left out."""
    scores = np.nan_to_num(np.asarray(scores, float), nan=MISSING).astype(np.uint8)
    if max_scores is None:
        max_scores = np.where(scores == MISSING, 0, scores).max(axis=0).clip(1)
    weights = np.ones(len(scores)) if weights is None else np.asarray(weights, float)
    return Sitting(scores, weights, np.array(max_scores, np.int64))


def exports(pairs, subject, **columns):
    """{file name: wide frame}. Item n is `qn` on both occasions."""
    frames = {}
    for occasion, one in (("pre", pairs.pre), ("post", pairs.post)):
        scores = pd.DataFrame(one.scores).add_prefix("q").astype("Int16").replace(MISSING, pd.NA)
        frames[f"{subject}_{occasion}"] = scores.dropna(axis=1, how="all").assign(
            pupil_id=[f"child{n}" for n in range(len(scores))], subject=subject, occasion=occasion, **columns
        )
    return frames
