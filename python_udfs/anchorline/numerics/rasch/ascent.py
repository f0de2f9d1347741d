"""BFGS for many problems of one size at once, so that a whole bootstrap costs a few array operations a step."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Flags, Floats, Integers

# From points (problems, parameters) and those problems' numbers, to their values and gradients.
Objective = Callable[[Floats, Integers], tuple[Floats, Floats]]

_MOST_PASSES = 1000
_LONGEST_STEP = 2.0


@dataclass(frozen=True)
class Summits:
    points: Floats  # (problems, parameters)
    inverse_curvatures: Floats  # (problems, parameters, parameters), approximate
    has_converged: Flags  # (problems,)


def ascend(objective: Objective, count: int, start: Floats, inverse_curvature: Floats, tolerance: float) -> Summits:
    """A problem has converged when its gradient promises a rise of less than `tolerance`."""
    points, inverses = np.tile(start, (count, 1)), np.tile(inverse_curvature, (count, 1, 1))
    values, gradients = objective(points, np.arange(count))
    shares = np.ones(count)
    for _ in range(_MOST_PASSES):
        directions = (inverses @ gradients[:, :, None])[:, :, 0]
        has_converged = np.abs((directions * gradients).sum(axis=1)) < 2 * tolerance
        if has_converged.all():
            break
        going = np.flatnonzero(~has_converged)
        steps = directions[going]
        steps *= (shares[going] / np.maximum(1, np.abs(steps).max(axis=1) / _LONGEST_STEP))[:, None]
        new_values, new_gradients = objective(points[going] + steps, going)
        has_risen = new_values >= values[going] - 1e-13 * np.abs(values[going])
        shares[going] = np.where(has_risen, 1, shares[going] / 3)
        moved, steps = going[has_risen], steps[has_risen]
        inverses[moved] += _correction(inverses[moved], steps, gradients[moved] - new_gradients[has_risen])
        points[moved] += steps
        values[moved], gradients[moved] = new_values[has_risen], new_gradients[has_risen]
    return Summits(points, inverses, has_converged)


def _correction(inverses: Floats, steps: Floats, falls: Floats) -> Floats:
    """The BFGS update for a step along which the gradient fell; none where it did not."""
    curvatures = (steps * falls).sum(axis=1, keepdims=True)
    scaled = np.divide(steps, curvatures, where=curvatures > 0, out=np.zeros(steps.shape))
    mapped = (inverses @ falls[:, :, None])[:, :, 0]
    partner = scaled * (curvatures + (falls * mapped).sum(axis=1, keepdims=True)) / 2 - mapped
    half = scaled[:, :, None] * partner[:, None, :]
    return half + half.transpose(0, 2, 1)
