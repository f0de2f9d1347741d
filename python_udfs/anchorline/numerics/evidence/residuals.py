"""Each score less what the pupil's ability leads one to expect."""

import numpy as np
from scipy import sparse

from anchorline.numerics.arrays import Bytes, Floats, Integers, kernel
from anchorline.numerics.design.responses import MISSING, Form, Places, Responses
from anchorline.numerics.item_models.items import Items

_STEPS = 400  # at which the expected scores are worked out


def standardised_residuals(responses: Responses, items: Items, abilities: Floats) -> list[Floats | sparse.csr_array]:
    """For each form, (pupils, columns): with mean 0 and variance 1 among the form's pupils who answered, else 0."""
    lowest, step = abilities.min(), max(np.ptp(abilities), 1e-9) / _STEPS
    probabilities = items.probabilities(lowest + step * np.arange(_STEPS + 1))
    expected = (np.arange(probabilities.shape[1]) @ probabilities).T
    steps = responses.by_form(np.rint((abilities - lowest) / step).astype(np.int64))

    def of_form(form: Form, own_steps: Integers) -> Floats | sparse.csr_array:
        residuals, sums = np.empty(form.scores.shape, np.float32), np.zeros((3, len(form.items)))
        own = np.ascontiguousarray(expected[:, form.items], np.float32)
        _subtract(form.scores, form.places, form.weights, own, own_steps, residuals, sums)
        means, squares = sums[1:] / np.maximum(sums[0], 1e-300)
        scales = np.maximum(squares - means**2, 1e-9) ** -0.5
        _standardise(form.scores, form.places, means.astype(np.float32), scales.astype(np.float32), residuals)
        return form.by_column(residuals) if form.is_adaptive else residuals

    return list(map(of_form, responses.forms, steps))


@kernel
def _subtract(
    scores: Bytes,
    places: Places | None,
    weights: Floats,
    expected: np.ndarray,
    steps: Integers,
    residuals: np.ndarray,
    sums: Floats,
) -> None:
    """Compiled apart for no `places`, and then vectorised. `sums` are of 1, the residual and its square."""
    for pupil in range(len(scores)):
        step, own_weight = np.uint64(steps[pupil]), weights[pupil]
        for slot in range(scores.shape[1]):
            column = slot if places is None else places[pupil, slot]
            weight = own_weight * (scores[pupil, slot] != MISSING)
            residuals[pupil, slot] = residual = np.float32(scores[pupil, slot]) - expected[step, column]
            sums[0, column] += weight
            sums[1, column] += weight * residual
            sums[2, column] += weight * residual * residual


@kernel
def _standardise(
    scores: Bytes, places: Places | None, means: np.ndarray, scales: np.ndarray, residuals: np.ndarray
) -> None:
    for pupil in range(len(scores)):
        for slot in range(scores.shape[1]):
            column = slot if places is None else places[pupil, slot]
            is_answered = np.float32(scores[pupil, slot] != MISSING)
            residuals[pupil, slot] = is_answered * (residuals[pupil, slot] - means[column]) * scales[column]
