"""The demo's pre/post study: 69 simulated children solve six analogies before they are taught, and six others after."""

from typing import Any

import numpy as np
import pandas as pd

from anchorline.numerics.rasch.simulation import PrePostDesign, draw_pairs
from anchorline.study import Study

SUBJECT = "analogies"
TRUE_GAIN = 1.0  # logits

# In "A is to B as C is to ?", how many of colour, shape and size change from A to B, and from A to C.
_FACTORS = ["ab_changes", "ac_changes"]
_SHARED_DEMANDS = [(1, 0), (0, 1), (1, 1), (1, 2)]  # the first is far harder in the post-test than it should be
_PRE_DEMANDS = [(0, 0), (0, 2)]
_POST_DEMANDS = [(2, 1), (2, 2)]


def _difficulties(demands: list[tuple[int, int]]) -> tuple[float, ...]:
    return tuple(0.9 * ab + 0.6 * ac - 1.5 for ab, ac in demands)


def write_study(study: Study) -> dict[str, Any]:
    """Writes the exports, adds their items to items.csv, and returns the entry that `series:` needs."""
    design = PrePostDesign(
        anchors=_difficulties(_SHARED_DEMANDS),
        pre_only=_difficulties(_PRE_DEMANDS),
        post_only=_difficulties(_POST_DEMANDS),
        gain=TRUE_GAIN,
        displacement=2.0,
    )
    pairs = draw_pairs(np.random.default_rng(0), design)
    register_path = study.folder / "items.csv"
    registers = [pd.read_csv(register_path, dtype=str, keep_default_na=False)] if register_path.exists() else []
    study.exports.mkdir(parents=True, exist_ok=True)
    for occasion, sitting, own_demands in (("pre", pairs.pre, _PRE_DEMANDS), ("post", pairs.post, _POST_DEMANDS)):
        scores = sitting.scores[:, sitting.tally.is_given]
        names = [f"{occasion}_{number + 1}" for number in range(scores.shape[1])]
        pupils = {"pupil_id": range(1, design.pupils + 1), "subject": SUBJECT, "occasion": occasion}
        export = pd.DataFrame(pupils).join(pd.DataFrame(scores, columns=names))
        export.to_csv(study.exports / f"{SUBJECT}_{occasion}.csv", index=False)
        demands = pd.DataFrame(_SHARED_DEMANDS + own_demands, columns=_FACTORS).astype(str)
        registers.append(pd.DataFrame({"item": names, "subject": SUBJECT}).join(demands))
    pd.concat(registers).to_csv(register_path, index=False)
    return {"subject": SUBJECT, "complexity_factors": _FACTORS, "anchors_from_factors": True}
