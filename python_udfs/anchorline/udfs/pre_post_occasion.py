"""One occasion of a pre/post study: from its packed forms to arrays, and from its calibration to tables."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorline.numerics.arrays import Floats, Integers
from anchorline.numerics.rasch.item_fit import item_fit, item_total_correlations
from anchorline.numerics.rasch.joint import Calibration, NotEstimable
from anchorline.numerics.rasch.sitting import Sitting
from anchorline.numerics.rasch.whole_test import WholeTest
from anchorline.udfs.declare import rows
from anchorline.udfs.packed import read_responses, with_blanks_wrong

_ITEMS = rows("""
    item varchar, is_extreme boolean, measure double, standard_error double, separate_measure double,
    infit double, infit_z double, outfit double, outfit_z double, item_total_correlation double
""")
_CONVERSIONS = rows("raw_score integer, theta double, standard_error double, most_informative_item varchar")
_PUPILS = rows("position integer, raw_score integer, theta double, standard_error double")
CALIBRATED_OCCASION = f"struct(items {_ITEMS}, conversions {_CONVERSIONS}, pupils {_PUPILS})"


@dataclass(frozen=True)
class Occasion:
    name: str
    forms: pa.Table
    clusters: Integers | None
    items: list[str]  # by item number; empty for an item of the other occasion
    own_names: list[str]
    max_scores: Integers

    @cached_property
    def sitting(self) -> Sitting:
        return self._read(self.forms)

    def sitting_with_blanks_wrong(self) -> Sitting:
        return self._read(with_blanks_wrong(self.forms))

    def _read(self, forms: pa.Table) -> Sitting:
        return Sitting.from_responses(read_responses(forms, self.items), self.max_scores)

    @property
    def has_undecided_blanks(self) -> bool:
        return bool(pc.any(pc.match_substring(self.forms["scores"], "-")).as_py())

    def describe_problem(self, error: NotEstimable) -> dict[str, Any]:
        names = [self.own_names[number] for number in error.items if self.items[number]]
        return {"problem": error.problem, "occasion": self.name, "items": names}

    def describe(self, calibration: Calibration, separate_measures: Floats) -> dict[str, Any]:
        """As a CALIBRATED_OCCASION."""
        test, tally = WholeTest.of(calibration), self.sitting.tally
        items = {
            "item": np.array(self.items, object),
            "is_extreme": ~calibration.is_fitted,
            "measure": test.measures,
            "standard_error": test.errors,
            "separate_measure": separate_measures,
            "item_total_correlation": item_total_correlations(calibration),
            **asdict(item_fit(calibration)),
        }
        conversions = test.conversions()
        theta, errors = calibration.pupil_measures()
        is_measured = calibration.is_measured
        raw_scores = tally.raw_scores(tally.is_given)[tally.groups].astype(int)
        return {
            "items": {name: column[items["item"] != ""] for name, column in items.items()},
            "conversions": {
                "raw_score": np.arange(len(conversions.theta)),
                "theta": conversions.theta,
                "standard_error": conversions.errors,
                "most_informative_item": [self.own_names[number] for number in conversions.most_informative],
            },
            "pupils": {
                "position": np.flatnonzero(is_measured),
                "raw_score": raw_scores[is_measured],
                "theta": theta[is_measured],
                "standard_error": errors[is_measured],
            },
        }
