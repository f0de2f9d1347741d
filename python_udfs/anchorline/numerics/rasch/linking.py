"""Puts two occasions on one scale through their anchors, and drops the anchors that have moved."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from anchorline.numerics.arrays import Flags, Floats
from anchorline.numerics.rasch.joint import Calibration, NotEstimable, calibrate

FEWEST_ANCHORS = 3
_LARGEST_DISPLACEMENT = 0.5  # logits
_SIGNIFICANCE = 0.05  # shared between the anchors


@dataclass(frozen=True)
class Link:
    """Arrays are (items,). A freed anchor keeps the displacements and the error that it had when it was freed."""

    linked: Calibration  # the other occasion, on the reference's scale
    is_kept: Flags
    is_freed: Flags
    displacements: Floats  # in the other occasion, with the reference's anchors held
    reverse_displacements: Floats  # in the reference, with the other occasion's anchors held
    errors: Floats  # of `displacements`, from both occasions


def link(reference: Calibration, other: Calibration, may_free: Flags) -> Link:
    """From each occasion's own calibration; the items that both were given are the anchors.

    Frees the most displaced anchor and repeats until none is displaced. One that may not be freed stays in the link,
    but the others are judged without it, or its pull on the scale would make them look displaced.
    """
    anchors = _share_a_step(reference, other)
    if anchors.sum() < FEWEST_ANCHORS:
        raise NotEstimable("too_few_anchors", np.flatnonzero(anchors))
    critical = -ndtri(_SIGNIFICANCE / 2 / anchors.sum())
    is_kept, is_judged = anchors.copy(), anchors.copy()
    when_freed = np.full((3, len(anchors)), np.nan)
    while True:
        linked, figures = _hold(reference, other, is_judged)
        sizes, errors = np.abs(figures[0]), figures[2]
        is_displaced = is_judged & (sizes > _LARGEST_DISPLACEMENT) & (sizes > critical * errors)
        if not (is_displaced.any() and (is_judged & may_free).any()):
            break
        worst = np.where(is_displaced, sizes / errors, 0).argmax()
        is_judged[worst], is_kept[worst], when_freed[:, worst] = False, not may_free[worst], figures[:, worst]
        if is_kept.sum() < max(FEWEST_ANCHORS, anchors.sum() * 2 / 3):
            raise NotEstimable("too_much_drift", np.flatnonzero(anchors & ~is_kept))
    if (is_kept != is_judged).any():
        linked, figures = _hold(reference, other, is_kept)
    return Link(linked, is_kept, anchors & ~is_kept, *np.where(is_kept, figures, when_freed))


def _hold(reference: Calibration, other: Calibration, anchors: Flags) -> tuple[Calibration, Floats]:
    """The other occasion on the reference's scale, and as rows the three figures of a `Link`."""
    linked = calibrate(other.sitting, reference.held(anchors))
    reverse = calibrate(reference.sitting, other.held(anchors))
    return linked, np.array([linked.displacements, reverse.displacements, np.hypot(linked.errors, reference.errors)])


def _share_a_step(first: Calibration, second: Calibration) -> Flags:
    return (first.held(first.is_fitted)[1] & second.held(second.is_fitted)[1]).sum(axis=1) > 1
