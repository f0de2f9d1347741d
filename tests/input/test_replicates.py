"""Against stored results of R's survey package; tests/reference/replicates/make.R made them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.linalg import hadamard

from anchorline.exports.pupils import Pupils
from anchorline.exports.sampling import read_replicates
from anchorline.exports.sheet import Column
from anchorline.numerics.design.grouping import Grouping
from anchorline.numerics.design.sampling import Sampling
from anchorline.settings.schema import Replicates

REFERENCE = Path(__file__).parents[1] / "reference" / "replicates"
SAMPLE, SURVEY = pd.read_csv(REFERENCE / "sample.csv"), pd.read_csv(REFERENCE / "survey.csv", index_col="design")
DESIGNS = {
    "jk1": {"jackknife": "jk1"},
    "jk2": {"jackknife": "jk2"},
    "both": {"multiplier": 0.5},
    "brr": {"fay": 0},
    "fay": {"fay": 0.3},
}


def read(weights, replicates, design):
    columns = {str(n): Column.of(pa.array(own.astype(str))) for n, own in enumerate(replicates.T, start=1)}
    pupils = Pupils(Column.constant("a.csv", len(weights)), np.arange(len(weights)), {}, {}, columns, [], None)
    _, factor = read_replicates(pupils, Replicates(prefix="w", **design), weights)
    return factor, [problem["message"] for problem in pupils.problems]


def stored(name):
    return SAMPLE.weight.to_numpy(), SAMPLE.filter(like=f"{name}_").to_numpy()


@pytest.mark.parametrize("name", DESIGNS)
def test_errors_and_degrees_of_freedom(name):
    weights, replicates = stored(name)
    factor, problems = read(weights, replicates, DESIGNS[name])
    sampling = Sampling.of_replicates(weights, replicates / weights[:, None], factor)
    influences = SAMPLE[["influence"]].to_numpy(copy=True)
    assert problems == []
    assert np.linalg.norm(sampling.loadings @ influences) == pytest.approx(SURVEY.error[name], rel=1e-5)
    assert sampling.degrees_of_freedom == SURVEY.df[name]
    groups = sampling.group_variances(Grouping.by((SAMPLE.school > 4).to_numpy(int)), influences, influences)
    assert groups.degrees_of_freedom[0] == SURVEY.df_of_four_schools[name]


@pytest.mark.parametrize("name", DESIGNS)
def test_another_design_is_refused_and_the_right_one_named(name):
    ((key, value),) = DESIGNS[name].items()
    for design in [*DESIGNS.values(), {"fay": 0.5}]:
        if design != DESIGNS[name] and "multiplier" not in design:
            assert f"They look like `{key}: {value}`" in read(*stored(name), design)[1][0]


def test_factors_in_place_of_weights_are_refused():
    weights, replicates = stored("jk1")
    assert "not on the scale" in read(50 * weights, replicates / weights[:, None], {"multiplier": 1})[1][0]


def test_copies_of_the_full_weight_are_no_replicates():
    weights, replicates = stored("jk1")
    assert read(weights, np.c_[replicates, weights, weights], DESIGNS["jk1"]) == (pytest.approx(11 / 12), [])


def adjusted(name, rng, schools=60, cells=6, size=8):
    """For schools that did not respond and then to known totals, anew in each replicate."""
    school = np.arange(schools).repeat(size)
    side, zone = (2 * (school % 2) - 1)[:, None], school // 2
    in_zone, halves = side * np.eye(schools // 2)[zone], side * hadamard(2 ** (schools // 2).bit_length())[zone + 1]
    moves = {"jk2": in_zone, "both": np.c_[in_zone, -in_zone], "brr": halves, "fay": 0.7 * halves}
    ratios = 1 + moves[name] if name in moves else (1 - np.eye(schools)[school]) * schools / (schools - 1)
    weights = rng.lognormal(3, 0.4, schools)[school, None] * np.c_[np.ones(len(school)), ratios]
    responds, cell = (rng.random(schools) < 0.85)[school], np.eye(cells)[school * cells // schools]
    weights *= cell @ (cell.T @ weights / (cell[responds].T @ weights[responds]).clip(1e-9))
    weights, stratum = weights[responds], np.eye(4)[rng.integers(4, size=responds.sum())]
    weights *= stratum @ (rng.uniform(2000, 3000, (4, 1)) / (stratum.T @ weights))
    return weights[:, 0].round(4), weights[:, 1:].round(4)


@pytest.mark.parametrize("name", DESIGNS)
def test_adjusted_weights_fit_their_own_design_only(name):
    weights = adjusted(name, np.random.default_rng(0))
    assert read(*weights, DESIGNS[name])[1] == []
    assert all(read(*weights, DESIGNS[other])[1] for other in DESIGNS.keys() - {name, "both"})
