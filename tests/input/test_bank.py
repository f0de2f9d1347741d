"""Item banks in each layout give the parameters worked out by hand."""

from pathlib import Path

import pandas as pd
import pytest

from anchorline.exports.bank import read_bank
from anchorline.exports.problems import Unreadable
from anchorline.settings.schema import SeriesSettings
from support.input_models import InputModels
from support.studies import StudyFolder

BINARY = ("x", "2pl", 2, [0, 1], [-1])
PARTIAL_CREDIT = ("y", "gpcm", 2, [0, 1, 2], [2, 1])
GRADED = ("y", "graded", 2, [0, 1, 2], [2, -1])


def read(folder, text, form, d=1, **settings):
    (folder / "bank.csv").write_text(text)
    own = SeriesSettings(item_bank={"file": "bank.csv", "form": form, "d": d}, **settings)
    problems = []
    try:
        items = read_bank(folder / "bank.csv", own, "maths", "5", problems)
    except Unreadable as error:
        return [], [str(error)]
    fields = ("item", "model", "slope", "scores", "intercepts")
    return [tuple(item[name] for name in fields) for item in items], [problem["message"] for problem in problems]


@pytest.mark.parametrize(
    ("text", "form", "model", "wanted"),
    [
        (
            "item,step,model,a,difficulty\nx,,,2,0.5\ny,2,gpcm,2,0.5\ny,1,gpcm,2,-1",
            "difficulty",
            "gpcm",
            PARTIAL_CREDIT,
        ),
        ("Item ID;a;b;c;b1;b2\nx;2;0,5;0;;\ny;2;;;-1;0,5", "difficulty", "graded", GRADED),
        (
            '"",a1,d,g,u,ak1,d0,d1,d2\nx,2,-1,0,1,NA,NA,NA,NA\ny,2,NA,NA,NA,1,0,2,1',
            "intercept",
            "graded",
            PARTIAL_CREDIT,
        ),
        ('"",a1,d,d1,d2\nx,2,-1,NA,NA\ny,2,NA,2,-1', "intercept", "graded", GRADED),
        (
            "subject,method,item,step,model,discrimination,difficulty,lowest_score\nMaths,fcip,x,1,2pl,2,0.5,0\n"
            "maths,concurrent,x,1,2pl,3,3,0\nenglish,fcip,x,1,2pl,3,3,0\nmaths,fcip,y,3,gpcm,2,0.5,1",
            "difficulty",
            "graded",
            ("y", "gpcm", 2, [1, 3], [-2]),
        ),
    ],
)
def test_each_layout(tmp_path, text, form, model, wanted):
    assert read(tmp_path, text, form, polytomous_model=model) == ([BINARY, wanted], [])


@pytest.mark.parametrize(("text", "form"), [("item,a,b\nx,1,2", "difficulty"), ("item,a,d\nx,1,-2", "intercept")])
def test_the_normal_metric_is_turned_into_the_logistic(tmp_path, text, form):
    assert read(tmp_path, text, form, d=1.7) == ([("x", "2pl", 1.7, [0, 1], [-3.4])], [])


@pytest.mark.parametrize(
    ("text", "form", "cause"),
    [
        ("item,a,b,c\nx,1,0,20", "difficulty", "line 2, column guessing: '20' is not a chance"),
        ("item,a,b1,b2,c\nx,1,1,0,0.2", "difficulty", "only an item scored 0 or 1 can be guessed"),
        ("item,model,a,b\nx,rasch,1,0\ny,rasch,1.2,0", "difficulty", "Rasch items share one"),
        ("item,a,b,u\nx,1,0,0.9", "difficulty", "is not 1"),
        ("item,a,d\nx,1,0", "difficulty", "If it holds the intercept, set `form: intercept`"),
        ("item,a,b\nx,1,0", "intercept", "If b holds the intercept, rename it"),
        ("item,a,b1,b2\nx,1,0,1", "difficulty", "could be graded or partial credit"),
        ("item,step,a,b\nx,1,1,0\nx,2,1,1", "difficulty", "could be graded or partial credit"),
        ("item,itemtype,a,b1,b2\nx,graded,1,0,1", "difficulty", "Rename it model"),
        ("item,model,a,b\nx,3PL,1,0", "difficulty", "needs a chance of guessing"),
        ("item,a,b,b1,b2\nx,1,0.6,1,-1", "difficulty", "is a location (b) beside the steps"),
        ("item,a,b,d1,d2\nx,1,0.6,1,-1", "difficulty", "is not read under `form: difficulty`"),
        ("item,a,b,c,d\nx,1,0,0.2,0.9", "difficulty", "is not read under `form: difficulty`"),
        ("item,a,b,D\nx,1,0,1.7", "difficulty", "is not read under `form: difficulty`"),
        ("item,a1,ak0,ak1,ak2,d0,d1,d2\nx,1,0,0.6,2,0,1,2", "intercept", "column ak1: '0.6' is not 1"),
        ("item,a,b\nx,-1,0", "difficulty", "is not above zero"),
        ("item,a,b\nx,1,0\nx,1,2", "difficulty", "has other parameters on line 2"),
        ("item,model,a,b1,b2\nx,graded,1,1,0", "difficulty", "not in order"),
        ("item,a1,d1,d2\nx,1,1,0", "intercept", "Add a column `model`"),
    ],
)
def test_a_bank_that_could_be_misread_is_refused(tmp_path, text, form, cause):
    assert cause in read(tmp_path, text, form)[1][0]


@pytest.mark.parametrize(
    "column",
    [
        "c1",
        "tau.Cat1",
        "AXsi_.Cat1",
        "B.Cat1.Dim1",
        "logit-g",
        "LOWER",
        "Threshold2",
        "ESTIMATE",
        "p_guess",
        "gjetting",
    ],
)
def test_a_column_that_could_be_a_parameter_is_refused(tmp_path, column):
    assert f"not read: {column}." in read(tmp_path, f"item,a,b,{column}\nx,2,0.5,0.25*", "difficulty")[1][0]


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("a SE,SE_b,s.e.,MODLSE,difficulty_error,note_tau", "0.1,0.1,0.1,0.1,0.1,0.1"),
        ("N,M,P,R,IN.MSQ,Outfit,PTMA,S-X2,pbis", "500,0.5,0.5,0.3,1.1,0.9,0.4,12.5,0.3"),
        ("Seq,pupils,Flag(s),content,chapter,added", "1,500.0,K,Add 0.5 and 2,3.2.1,2020-01-02"),
        ("a3,UPPER,WEIGHT,guess,d,b1", "0,1,1.00,0,-1,0.5"),
    ],
)
def test_harmless_columns_are_passed_over(tmp_path, columns, cells):
    assert read(tmp_path, f"item,a,b,{columns}\nx,2,0.5,{cells}", "difficulty") == ([BINARY], [])


def test_guess_is_guessing(tmp_path):
    assert read(tmp_path, "item,a,b,guess\nx,2,0.5,0.2", "difficulty") == ([("x", "3pl", 2, [0, 1], [-1])], [])


def test_item_parameters_of_format_1_are_a_bank(tmp_path):
    stored = pd.read_parquet(Path(__file__).parents[1] / "publishing/format_1_release/item_parameters.parquet")
    stored = stored[stored.subject == stored.subject[0]].assign(subject="maths", grade=5)
    items, problems = read(tmp_path, stored.to_csv(index=False), "difficulty")
    assert problems == [] and {item[0] for item in items} == set(stored.dropna(subset="difficulty").item)


def test_a_rasch_bank_needs_no_slopes(tmp_path):
    wanted = [("x", "rasch", 1, [0, 1], [-0.5]), ("y", "pcm", 1, [0, 1, 2], [1, 0.5])]
    assert read(tmp_path, "item,b1,b2\nx,0.5,\ny,-1,0.5", "difficulty", item_model="rasch") == (wanted, [])


def test_the_first_year_links_to_the_newest_scale_of_the_bank(tmp_path):
    study = StudyFolder(tmp_path, item_bank={"file": "bank.csv", "form": "difficulty", "d": 1})
    (study.exports / "a.csv").write_text("year,x,y,z\n2024,1,0,1\n2024,0,1,0")
    (tmp_path / "bank.csv").write_text("item,base_year,a,b\nx,2022,1,0\ny,2022,1,0\nz,2014,1,0")
    models = InputModels(study)
    assert models.rows("select item from tidy_bank_items where base_year = 2024 order by 1") == [("x",), ("y",)]
    (problem,) = models.problems()
    assert "shares 2 anchor items with the item bank" in problem


def test_published_item_parameters_read_back_as_the_items_that_were_fitted(built_study):
    own = SeriesSettings(item_bank={"file": "item_parameters.csv", "form": "difficulty", "d": 1})
    problems = []
    bank = read_bank(built_study.folder / "published/latest/item_parameters.csv", own, "all", "all", problems)
    fitted = built_study.private("select distinct unnest(items, max_depth := 2) from est_calibrated_cohorts")
    assert problems == [] and len(bank) == len(fitted) > 0
    for item in bank:
        (wanted,) = fitted[fitted.item == item["item"]].itertuples()
        assert item["scores"] == list(wanted.scores)
        assert [item["slope"], *item["intercepts"]] == pytest.approx([wanted.slope, *wanted.intercepts], abs=1e-6)
