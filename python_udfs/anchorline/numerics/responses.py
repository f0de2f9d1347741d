"""One cohort's scores, kept by form so that an item that was not given takes no room."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from anchorline.numerics.arrays import Bytes, Flags, Floats, Integers

MISSING = 255


@dataclass(frozen=True)
class Form:
    items: Integers  # (columns,) the item number of each column
    scores: Bytes  # (pupils, columns), MISSING where an item is left out
    weights: Floats  # (pupils,)

    def keeping(self, columns: Flags) -> Form:
        if columns.all():
            return self
        return Form(self.items[columns], np.ascontiguousarray(self.scores[:, columns]), self.weights)


@dataclass(frozen=True)
class Responses:
    """Arrays with a row per pupil follow the forms' order."""

    forms: tuple[Form, ...]

    @classmethod
    def with_unit_mean_weight(cls, forms: Sequence[Form]) -> Responses:
        weights = np.concatenate([form.weights for form in forms])
        return cls(tuple(replace(form, weights=form.weights / weights.mean()) for form in forms))

    @cached_property
    def weights(self) -> Floats:
        return np.concatenate([form.weights for form in self.forms])

    @property
    def pupil_count(self) -> int:
        return len(self.weights)
