"""Local dependence: Yen's (1984) Q3, judged against its own mean (Christensen, Makransky and Horton 2017)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.design.responses import MISSING, Responses
from anchorline.numerics.evidence import FEWEST_PUPILS
from anchorline.numerics.linking.drift import largest_chance_z

_LARGEST_EXCESS = 0.2


@dataclass(frozen=True)
class Dependence:
    """Each item that shares enough pupils with another, and the one that it most clearly depends on."""

    items: Integers
    partners: Integers
    q3: Floats
    excess: Floats
    pupil_counts: Integers
    is_flagged: Flags


def measure_dependence(
    responses: Responses, residuals: Sequence[Floats | sparse.csr_array], item_count: int
) -> Dependence:
    counts, products = [], []
    for form, own in zip(responses.forms, residuals, strict=True):
        if form.is_adaptive or form.scores.max(initial=0) == MISSING:
            answered = form.by_column(np.ones(1, np.float32))
            counts.append((form.items, answered.T @ answered))
        else:
            counts.append((form.items, np.full((len(form.items),) * 2, len(form.scores), np.float32)))
        if np.ptp(form.weights):
            own = own * np.sqrt(form.weights / form.weights.mean()).astype(np.float32)[:, None]
        products.append((form.items, own.T @ own))
    common = sparse.coo_array(_pooled(counts, item_count))
    is_pair = (common.data >= FEWEST_PUPILS) & (common.row != common.col)
    first, second, pupils = common.row[is_pair], common.col[is_pair], common.data[is_pair].astype(np.int64)
    q3 = _pooled(products, item_count)[first, second] / pupils if is_pair.any() else np.zeros(0)
    excess = q3 - q3 @ pupils / max(pupils.sum(), 1)
    z = excess * np.sqrt(pupils / np.mean(responses.weights**2))
    is_flagged = (excess > _LARGEST_EXCESS) & (z > largest_chance_z(len(z) // 2))
    order = np.lexsort((-z, ~is_flagged, first))
    best = order[np.unique(first[order], return_index=True)[1]]
    return Dependence(first[best], second[best], q3[best], excess[best], pupils[best], is_flagged[best])


def _pooled(blocks: Sequence[tuple[Integers, Floats | sparse.csr_array]], size: int) -> sparse.csr_array:
    rows, columns, values = zip(*(_entries(*block) for block in blocks), strict=True)
    return sparse.csr_array((np.concatenate(values), (np.concatenate(rows), np.concatenate(columns))), (size, size))


def _entries(items: Integers, block: Floats | sparse.csr_array) -> tuple[Integers, Integers, Floats]:
    if isinstance(block, np.ndarray):
        return np.repeat(items, len(items)), np.tile(items, len(items)), block.ravel()
    found = block.tocoo()
    return items[found.row], items[found.col], found.data
