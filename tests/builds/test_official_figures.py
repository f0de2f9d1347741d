"""The SQL that turns the numerics into official figures, against a plain twin of it."""

import numpy as np
import pytest

from anchorline.numerics.design.responses import MISSING, Form, Responses
from anchorline.numerics.linking.chain import calibrate_chain
from anchorline.numerics.linking.inputs import Rules
from support.chains import as_cohorts
from support.intervals import Figures
from support.studies import simulated_frames

IS_GIRL = (np.arange(1000) % 2 == 0).astype(int)


@pytest.fixture(scope="module")
def chain():
    frames = [frame.drop(columns=["pupil_id", "year", "gender"]) for frame in simulated_frames().values()]
    names = sorted({name for frame in frames for name in frame})
    forms = [
        Form(
            np.searchsorted(names, list(frame)),
            np.ascontiguousarray(frame.astype("UInt8").fillna(MISSING), np.uint8),
            np.ones(1000),
        )
        for frame in frames
    ]
    return calibrate_chain(as_cohorts(Responses((form,)) for form in forms), Rules())


def assert_interval(study, table, where, wanted, origin=0, unit=10):
    ((_, row),) = study.published(f"from {table} where {where}").iterrows()
    assert row.estimate == pytest.approx(origin + unit * wanted.estimate, abs=2e-4 * unit)
    assert row.standard_error == pytest.approx(unit * wanted.standard_error, rel=2e-3)
    assert (row.ci_upper - row.estimate, row.estimate - row.ci_lower) == pytest.approx(
        [unit * wanted.margin] * 2, rel=2e-3
    )


@pytest.mark.parametrize("year", [2014, 2016])
def test_means_percentiles_shares_and_gaps(built_study, chain, year):
    cuts = built_study.published("select distinct lower_cut from level_shares where level > 1 order by 1").lower_cut
    figures = Figures(chain, year - 2014, IS_GIRL, [0.1], (cuts - 50) / 10)
    girls = f"year = {year} and group_value = 'girl'"
    assert_interval(built_study, "scale_trends", girls, figures.level(1), origin=50)
    assert_interval(built_study, "percentile_trends", f"{girls} and percentile = 10", figures.level(1, 1), origin=50)
    assert_interval(built_study, "level_shares", f"{girls} and level = 2", figures.level(1, 3), unit=1)
    assert_interval(built_study, "group_gaps", f"{girls} and compared_with = 'boy'", figures.gap())


@pytest.mark.parametrize("start", [2014, 2015])
def test_changes(built_study, chain, start):
    wanted = Figures(chain, 2, IS_GIRL).change_since(Figures(chain, start - 2014, IS_GIRL), group=1)
    assert_interval(
        built_study, "scale_changes", f"from_year = {start} and to_year = 2016 and group_value = 'girl'", wanted
    )


def test_the_base_year_defines_the_scale_and_the_levels(built_study):
    base = "year = 2014 and group_type = 'all'"
    mean = built_study.published(
        f"select estimate, sd, standard_error, ci_lower, ci_upper from scale_trends where {base}"
    )
    assert mean.to_numpy().tolist() == [[50, 10, 0, 50, 50]]
    shares = built_study.published(f"select estimate, share_at_or_above from level_shares where {base} order by level")
    np.testing.assert_allclose(shares, [[0.25, 1], [0.5, 0.75], [0.25, 0.25]], atol=1e-6)


def test_the_two_errors_add_in_squares(built_study):
    errors = built_study.published("from scale_trends where year > 2014")
    assert (errors.linking_error > 0).all()
    np.testing.assert_allclose(np.hypot(errors.sampling_error, errors.linking_error), errors.standard_error)
