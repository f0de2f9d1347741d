"""A pupil or a class on an imported bank. tests/reference/banks/make.R made the bank and mirt's scores."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from anchorline.numerics.design.responses import Form, Responses
from anchorline.numerics.linking.chain import calibrate_chain
from anchorline.numerics.linking.inputs import BankedItem, Rules
from anchorline.numerics.simulation.series import draw_scores
from support.chains import Simulated, as_cohort
from support.input_models import InputModels
from support.intervals import Figures
from support.studies import StudyFolder

REFERENCE = Path(__file__).parents[1] / "reference" / "banks"
PUPILS = pd.read_csv(REFERENCE / "pupils.csv")


def on_the_bank(folder, years):
    """`years` gives each year's rows of PUPILS."""
    frames = {year: PUPILS.drop(columns="wle").iloc[rows].assign(year=year) for year, rows in years.items()}
    study = StudyFolder(folder, frames, item_bank={"file": "bank.csv", "form": "difficulty", "d": 1})
    shutil.copy(REFERENCE / "bank.csv", folder)
    return InputModels(study)


def test_pupils_get_mirts_scores_and_the_cuts_say_nothing_of_the_first(tmp_path):
    years = {2020: [0], 2021: [10], 2022: [11], 2023: [1] * 10, 2024: list(range(12))}
    models = on_the_bank(tmp_path, years)
    found = models.rows("""
        select list((score - 50) / 10) from pupil_scores group by year order by year""")
    for (scores,), rows in zip(found, years.values(), strict=True):
        assert sorted(scores) == pytest.approx(sorted(PUPILS.wle[rows]), abs=2e-3)
    assert models.rows("select cuts from est_level_cuts") == [(pytest.approx(norm.ppf([0.25, 0.75], 50, 10)),)]
    assert models.rows("select distinct year from item_statistics order by year") == [(2023,), (2024,)]


@pytest.mark.parametrize(("first_size", "waiting"), [(12, []), (240, [(2024,)])])
def test_a_tiny_year_waits_only_beside_a_full_one(tmp_path, first_size, waiting):
    models = on_the_bank(tmp_path, {2023: np.arange(first_size) % 12, 2024: [0]})
    assert models.rows("select year from adm_early_cohorts") == waiting


def test_intervals_cover_the_mean_of_a_class_that_shares_two_booklets():
    simulated, covered = Simulated(), 0
    bank = [BankedItem(number, None, simulated.items[number : number + 1], True) for number in range(20)]
    for _ in range(100):
        forms = [
            Form(own, draw_scores(simulated.rng, simulated.items[own], simulated.rng.normal(0.5, 1, 12)), np.ones(12))
            for own in np.split(np.arange(20), 2)
        ]
        chain = calibrate_chain([as_cohort(2024, Responses(tuple(forms)))], Rules(), bank)
        covered += Figures(chain, 0).level().covers(0.5)
    assert 89 <= covered <= 99


@pytest.mark.parametrize(("score", "problem_count"), [(4, 0), (9, 1)])
def test_a_score_that_the_bank_has_is_no_undeclared_code(tmp_path, score, problem_count):
    study = StudyFolder(tmp_path, item_bank={"file": "bank.csv", "form": "difficulty", "d": 1})
    (study.exports / "a.csv").write_text(f"year,q1,q2,q3\n2024,{score},0,1")
    (tmp_path / "bank.csv").write_text("item,model,a,b1,b2,b3,b4\nq1,gpcm,1,0,1,2,3\nq2,,1,0,,,\nq3,,1,0,,,")
    assert len(InputModels(study).problems()) == problem_count
