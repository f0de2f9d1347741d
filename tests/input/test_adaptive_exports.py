"""Adaptive tests are told from booklets with skipped items, and read the same in every layout."""

import numpy as np
import pandas as pd
import pytest

from anchorline.exports.forms import is_adaptive
from anchorline.numerics.design.responses import MISSING
from support import designs
from support.input_models import InputModels
from support.studies import StudyFolder

RESPONSES = "select year, pupil_id::integer, item, score from cohort_responses order by all"


def given_in(pupils=1000, shortest=None, **options):
    rng = np.random.default_rng(0)
    (form,) = designs.adaptive(rng, pupils, **options).responses[0].forms
    if shortest:
        form.scores[np.arange(form.scores.shape[1]) >= rng.integers(shortest, 41, (pupils, 1))] = MISSING
    return (form.as_fixed().scores != MISSING).T


@pytest.mark.parametrize(
    "options",
    [
        {"bank_size": 50},
        {"bank_size": 1000},
        {"bank_size": 300, "pupils": 100},
        {"bank_size": 100, "length": 40, "shortest": 15},
        {"bank_size": 1000, "length": 40, "shortest": 15},
        {"bank_size": 300, "length": 40, "shortest": 15},
    ],
    ids=str,
)
def test_an_adaptive_test_is_recognised(options):
    assert is_adaptive(given_in(**options))


@pytest.mark.parametrize("booklets", [1, 13, 60])
@pytest.mark.parametrize("skipped", [0, 0.02, 0.1, 0.25])
def test_booklets_with_skipped_items_are_not_adaptive(booklets, skipped):
    rng = np.random.default_rng(0)
    blocks = np.array([rng.permutation(13) < 4 for _ in range(booklets)])
    is_given = blocks[np.arange(1000) % booklets].repeat(8, axis=1).T
    assert not is_adaptive(is_given & (rng.random(is_given.shape) > skipped))


@pytest.fixture(scope="module", params=[60, 400], ids=["a small bank", "a large bank"])
def design(request):
    return designs.adaptive(np.random.default_rng(0), 1200, bank_size=request.param, length=15)


def layouts(design):
    long, wide = design.frames(is_long=True), design.frames()
    rows = pd.concat(long.values(), ignore_index=True).sample(frac=1, random_state=0)
    is_early = long[2015].pupil_id < 500
    return {
        "long": long,
        "wide": wide,
        "shared out": {"first": rows[::2], "second": rows[1::2]},
        "mixed": {2014: long[2014], "early": long[2015][is_early], "late": wide[2015][500:]},
    }


@pytest.mark.parametrize("layout", ["long", "wide", "shared out", "mixed"])
def test_every_layout_gives_the_responses_and_no_blanks(tmp_path, design, layout):
    models = InputModels(StudyFolder(tmp_path, layouts(design)[layout]))
    wanted = pd.concat(design.frames(is_long=True).values())[["year", "pupil_id", "item", "score"]]
    assert models.rows(RESPONSES) == sorted(wanted.itertuples(index=False, name=None))
    assert models.rows("select distinct width, is_adaptive from forms") == [(15, True)]
    assert models.rows("select sum(blank_count) from tidy_cohort_items") == [(0,)]
    assert models.problems() == []


def test_a_row_without_a_score_is_a_blank(tmp_path, design):
    frames = {year: frame.astype({"score": "Int8"}) for year, frame in design.frames(is_long=True).items()}
    frames[2015].iloc[3:600:15, frames[2015].columns.get_loc("score")] = pd.NA
    undecided = InputModels(StudyFolder(tmp_path / "undecided", frames))
    assert undecided.rows("select sum(blank_count) from tidy_cohort_items") == [(40,)]
    wrong = InputModels(StudyFolder(tmp_path / "wrong", frames, blanks="wrong"))
    assert wrong.rows("select count(*) from cohort_responses") == [(2 * 1200 * 15,)]


def test_anchor_responses_are_the_answers_to_items_that_both_calibrations_used(tmp_path, design):
    frames = design.frames(is_long=True)
    frames[2015]["item"] = frames[2015].item.str.replace(r"([13579])$", r"\1new", regex=True)
    rows = pd.concat(frames.values())
    models = InputModels(StudyFolder(tmp_path, frames))
    excluded = models.rows("select unnest(result.excluded).item from est_linked_scales")
    rows = rows[~rows.item.isin([item for (item,) in excluded])]
    rows = rows[rows.groupby("item").year.transform("nunique") == 2]
    rows = rows[rows.groupby(["year", "pupil_id"]).item.transform("size") >= 6][["year", "pupil_id", "item", "score"]]
    found = models.rows(RESPONSES.replace("cohort_", "anchor_"))
    assert found == sorted(rows.itertuples(index=False, name=None))


@pytest.mark.parametrize("files", [1, 2])
def test_a_response_twice_is_refused(tmp_path, design, files):
    frames = design.frames(is_long=True)
    again = frames[2015].iloc[[7]]
    frames |= {2015: pd.concat([frames[2015], again])} if files == 1 else {"more": again}
    assert any("duplicate" in problem for problem in InputModels(StudyFolder(tmp_path, frames)).problems())


def test_two_names_of_one_item_in_a_pupil_s_test_are_refused(tmp_path, design):
    frames = design.frames(is_long=True)
    first, second = frames[2014].item[:2]
    (tmp_path / "items.csv").write_text(f"item,same_as\n{first},{second}")
    assert any("is a second score" in problem for problem in InputModels(StudyFolder(tmp_path, frames)).problems())


@pytest.mark.parametrize("bank_size", [60, 400])
def test_new_items_under_old_names_are_still_refused(tmp_path, bank_size):
    renamed = designs.adaptive(np.random.default_rng(0), 1200, bank_size, length=15, renamed=True)
    (problem,) = InputModels(StudyFolder(tmp_path, renamed.frames(is_long=True))).problems()
    assert "new items under old names" in problem
