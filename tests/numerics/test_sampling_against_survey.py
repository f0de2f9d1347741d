"""Stored results of R's survey package; tests/reference/linking/make_survey.R made them."""

import json

import numpy as np
import pytest
from scipy.linalg import hadamard

from anchorline.numerics.design.sampling import Sampling
from anchorline.numerics.linking.chain import calibrate_chain
from anchorline.numerics.linking.inputs import Cohort, Rules
from support.chains import REFERENCE, mirt_sample
from support.intervals import Figures

SCHOOL = np.arange(800) % 40
ZONE, SIDE = SCHOOL // 2, (2 * (SCHOOL % 2) - 1)[:, None]
IN_ZONE = SIDE * np.eye(20)[ZONE]
DESIGNS = {
    "fay": lambda weights: Sampling.of_replicates(weights, 1 + 0.5 * SIDE * hadamard(32)[ZONE + 1], 4 / 32),
    "zones": lambda weights: Sampling.of_replicates(weights, np.c_[1 + IN_ZONE, 1 - IN_ZONE], 0.5),
    "clusters": lambda weights: Sampling.of_clusters(weights, SCHOOL),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_errors_of_means_and_their_gap(design):
    wanted = json.loads((REFERENCE / "survey.json").read_text())[design]
    responses = mirt_sample(weighted=True)[1][0].responses
    chain = calibrate_chain([Cohort(2014, responses, DESIGNS[design](responses.weights))], Rules())
    found = Figures(chain, 0, (np.arange(800) % 3 == 0).astype(int)).found
    means, variances = found.values[:, 0], found.variances[:, 0]
    np.testing.assert_allclose([*means, means[1] - means[0]], wanted["estimates"], atol=1e-3)
    errors = np.sqrt([*variances, variances.sum() - 2 * found.covariances_with_first[1]])
    np.testing.assert_allclose(errors, wanted["errors"], rtol=0.015)
