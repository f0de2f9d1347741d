"""Simulated series and the stored mirt sample, as inputs to the chain."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from anchorline.numerics.design.responses import MISSING, Form, Responses
from anchorline.numerics.design.sampling import Sampling
from anchorline.numerics.linking.inputs import Cohort
from anchorline.numerics.simulation.series import AnchorDesign, draw_scores, draw_series

REFERENCE = Path(__file__).parents[1] / "reference" / "linking"
DESIGN = AnchorDesign(items=20, anchors=10, anchor_pupils=2000, partial_credit_every=5)


def as_cohort(year, responses, **options):
    return Cohort(year, responses, Sampling.of_pupils(responses.weights), **options)


def as_cohorts(all_responses):
    return [as_cohort(year, responses) for year, responses in enumerate(all_responses, start=2014)]


class Simulated:
    def __init__(self, populations=((0, 1), (0.3, 1.1)), pupils=3000, design=DESIGN, seed=0):
        self.rng = np.random.default_rng(seed)
        self.abilities = [self.rng.normal(mean, sd, pupils) for mean, sd in populations]
        series = draw_series(self.rng, design, self.abilities)
        self.items, self.names, self.responses = series.items, series.names, series.cohorts
        self.anchors = [number for number, name in enumerate(self.names) if name.startswith("anchor")]

    @property
    def cohorts(self):
        return as_cohorts(self.responses)

    def redrawn(self, pupils, populations=((0, 1), (0.3, 1.1))):
        """New pupils on the same items, all of them anchor pupils."""
        forms = [responses.forms[0].items for responses in self.responses]
        abilities = [self.rng.normal(mean, sd, pupils) for mean, sd in populations]
        return as_cohorts(
            Responses((Form(items, draw_scores(self.rng, self.items[items], theta), np.ones(pupils)),))
            for items, theta in zip(forms, abilities, strict=True)
        )

    def rescore(self, year, item, change):
        """Before any fit: replace an item's scores by change(scores)."""
        for form in self.responses[year].forms:
            if item in form.items:
                form.scores[:, form.items == item] = change(form.scores[:, form.items == item])
        return self

    def drift(self, year, anchor, shift):
        theta = self.abilities[year][: len(self.responses[year].forms[0].scores)] - shift
        return self.rescore(year, anchor, lambda _: draw_scores(self.rng, self.items[[anchor]], theta))

    def with_missing(self, share):
        for responses in self.responses:
            for form in responses.forms:
                form.scores[self.rng.random(form.scores.shape) < share] = MISSING
        return self


def with_weights(responses, weights):
    parts = np.split(np.asarray(weights, float), np.cumsum([len(form.scores) for form in responses.forms])[:-1])
    forms = [replace(form, weights=part) for form, part in zip(responses.forms, parts, strict=True)]
    return Responses.with_unit_mean_weight(forms)


@cache
def mirt_results(file="results.json"):
    return json.loads((REFERENCE / file).read_text())


def mirt_sample(weighted=False, file="responses.csv"):
    """The item names, and a cohort for each year with one form and missing scores wherever an item was not given."""
    frame = pd.read_csv(REFERENCE / file)
    scores = frame.drop(columns=["year", "weight", "school"], errors="ignore")
    cohorts = []
    for year, rows in frame.groupby("year"):
        given = scores.loc[rows.index].dropna(axis=1, how="all")
        matrix = np.ascontiguousarray(given.fillna(MISSING), np.uint8)
        weights = rows.weight.to_numpy(float) if weighted else np.ones(len(rows))
        form = Form(scores.columns.get_indexer(given.columns), matrix, weights)
        cohorts.append(as_cohort(year, Responses.with_unit_mean_weight([form])))
    return list(scores.columns), cohorts
