"""Puts two occasions on one scale through their anchors, and drops the anchors that have moved."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from anchorline.numerics.arrays import Flags, Floats
from anchorline.numerics.rasch.joint import Calibration, calibrate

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

    @property
    def is_sound(self) -> bool:
        """Enough anchors are left, and no more than a third were freed."""
        return bool(self.is_kept.sum() >= max(FEWEST_ANCHORS, 2 * self.is_freed.sum()))


def usable_anchors(first: Calibration, second: Calibration) -> Flags:
    """Items with at least one step that both occasions could measure."""
    return (first.held(first.is_fitted)[1] & second.held(second.is_fitted)[1]).sum(axis=1) > 1


def link(reference: Calibration, other: Calibration, anchors: Flags, may_free: Flags) -> Link:
    """From each occasion's own calibration. Frees the worst anchor and repeats, until none is displaced or the link
    is unsound."""
    is_kept = anchors.copy()
    displacements, reverse_displacements, errors = np.full((3, len(anchors)), np.nan)
    critical = -ndtri(_SIGNIFICANCE / 2 / anchors.sum())
    while True:
        linked = calibrate(other.sitting, reference.held(is_kept))
        displacements[is_kept] = linked.displacements[is_kept]
        reverse_displacements[is_kept] = calibrate(reference.sitting, other.held(is_kept)).displacements[is_kept]
        errors[is_kept] = np.hypot(linked.errors, reference.errors)[is_kept]
        result = Link(linked, is_kept, anchors & ~is_kept, displacements, reverse_displacements, errors)
        sizes = np.abs(displacements)
        is_displaced = is_kept & may_free & (sizes > _LARGEST_DISPLACEMENT) & (sizes > critical * errors)
        if not (is_displaced.any() and result.is_sound):
            return result
        is_kept[np.where(is_displaced, sizes / errors, 0).argmax()] = False
