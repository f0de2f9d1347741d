"""What the tidy tables hold, against the frames that the exports were written from."""

import os

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.input_models import InputModels
from support.studies import StudyFolder, simulated_frames

FRAMES = simulated_frames(pupils=600)
BACKGROUND = ["pupil_id", "year", "gender"]
PACKED = "select * exclude (input_key, packed_key) from tidy_packed_cohorts order by cohort_id"


def long(frames):
    return pd.concat(frames).melt(BACKGROUND, var_name="item", value_name="score").dropna()


def small(folder, text, **settings):
    study = StudyFolder(folder, **settings)
    (study.exports / "small.csv").write_text("\n".join(line.strip() for line in text.strip().splitlines()))
    return InputModels(study)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return InputModels(StudyFolder(tmp_path_factory.mktemp("clean"), FRAMES))


def test_no_new_pupil_is_shown_with_an_old_one_s_score(tmp_path):
    study = StudyFolder(tmp_path, FRAMES)
    models, years = InputModels(study), "select distinct year from pupil_scores order by year"
    before = models.rows(years)
    newest = max(study.exports.iterdir())
    pd.read_csv(newest)[1:].to_csv(newest, index=False)
    models.built = {name for name in models.built if name.startswith("est_")}
    assert models.rows(years) == before[:-1] != []


def test_responses_are_those_of_the_files(clean):
    wanted = sorted(long(FRAMES).drop(columns="gender").itertuples(index=False, name=None))
    assert clean.rows("select pupil_id, year, item, score from cohort_responses order by all") == wanted


def test_anchor_responses_are_those_of_anchor_pupils_to_items_of_several_years(tmp_path):
    responses = long(FRAMES).sample(frac=0.8, random_state=1).drop(columns="gender")
    models = InputModels(StudyFolder(tmp_path, {"long": responses}))
    anchors = responses[responses.groupby("item").year.transform("nunique") >= 2]
    wanted = anchors[anchors.groupby("pupil_id").item.transform("size") >= 6]
    assert 0 < len(wanted) < len(anchors)
    found = models.rows("select pupil_id, year, item, score from anchor_responses order by all")
    assert found == sorted(wanted.itertuples(index=False, name=None))
    assert models.rows("select count(*) from anchor_pupils") == [(wanted.pupil_id.nunique(),)]


@settings(derandomize=True, max_examples=3, deadline=None)
@given(st.integers(0, 1000))
def test_layout_and_order_of_rows_columns_and_files_change_nothing(clean, tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    wide = pd.concat([FRAMES[2014], FRAMES[2015][:250]]).sample(frac=1, random_state=rng)
    wide = wide.assign(gender=wide.gender.mask(wide.year == 2015, wide.gender.str.upper()))
    rest = long([FRAMES[2015][250:], FRAMES[2016]]).sample(frac=1, random_state=rng)
    files = {"a": wide.sample(frac=1, axis=1, random_state=rng), "b": rest[:5000], "c": rest[5000:]}
    models = InputModels(StudyFolder(tmp_path_factory.mktemp("mixed"), files))
    assert models.problems() == []
    for query in (
        PACKED,
        "select * from tidy_cells order by cohort_id, cell_id",
        "select * from tidy_cohort_items order by all",
    ):
        assert models.rows(query) == clean.rows(query)


def test_pupils_without_ids_are_packed_alike_in_any_order(tmp_path):
    frame = FRAMES[2014].drop(columns="pupil_id")
    forwards, backwards = (InputModels(StudyFolder(tmp_path / str(step), {"a": frame[::step]})) for step in (1, -1))
    assert forwards.rows(PACKED) == backwards.rows(PACKED)


def test_a_new_year_leaves_the_keys_of_earlier_ones(clean, tmp_path):
    keys = "select year, cohort_id, input_key from cohorts where year < 2016 order by year"
    study = StudyFolder(tmp_path, {year: FRAMES[year] for year in (2014, 2015)})
    before = InputModels(study).rows(keys)
    assert before == clean.rows(keys)
    (tmp_path / "items.csv").write_text(f"item,use\n{FRAMES[2015].columns[3]},no")
    after = InputModels(study).rows(keys)
    assert after[0] == before[0] and after[1] != before[1]


CODED = """
    id,year,form,exempt,weight,a,b,c,d
    1,2014,A,0,1,1,9,6,
    2,2014,a,no,3,,1,7,
    3,2014,A,,1,0,2.0,1,
    4,2014,B,0,1,,,1,0
    5,2014,A,yes,,1,1,1,1
    6,2014,B,0,0,,,7,6
"""


@pytest.mark.parametrize(
    ("blanks", "symbol", "totals"),
    [(None, "-", (2, 0.5, 1)), ("missing", ".", (2, 0.5, 0)), ("wrong", "0", (3, 0.2, 0))],
)
def test_codes_blanks_and_absence(tmp_path, blanks, symbol, totals):
    models = small(tmp_path, CODED, blanks=blanks, codes={"omitted": [9], "not_reached": [6], "not_administered": [7]})
    assert models.rows("select position, pupil_id, form, scores, weight from tidy_cohort_pupils order by 1") == [
        (0, "1", "A", "10.", 1),
        (1, "2", "A", f"{symbol}1.", 3),
        (2, "3", "A", "021", 1),
        (3, "4", "B", "10", 1),
    ]
    assert models.rows("select took_part, exempt, absent from tidy_cells") == [(4, 1, 1)]
    assert models.rows("select pupil_count, share_correct, blank_count from tidy_cohort_items where item = 'a'") == [
        totals
    ]


def test_an_unused_item_does_not_make_an_absent_pupil_present(tmp_path):
    (tmp_path / "items.csv").write_text("item,use\nage,no")
    assert small(tmp_path, "year,age,a\n2014,10,1\n2014,11,").rows("select took_part, absent from tidy_cells") == [
        (1, 1)
    ]


def test_spss_codes_and_labels_are_kept(tmp_path):
    study = StudyFolder(tmp_path, codes={"omitted": [9]})
    frame = pd.DataFrame(
        {"id": [12345678901.0, 12345678902.0], "year": 2014, "gender": [1, 9], "a": [1, 9], "b": [1, 0]}
    )
    labels = {"gender": {1: "girl", 9: "unknown"}, "a": {1: "right"}}
    pyreadstat.write_sav(
        frame, study.exports / "a.sav", missing_ranges={"a": [9], "gender": [9]}, variable_value_labels=labels
    )
    found = InputModels(study).rows(
        "select pupil_id, scores, labels from tidy_cohort_pupils join tidy_cells using (cell_id) order by 1"
    )
    assert found == [("12345678901", "11", {"gender": "girl"}), ("12345678902", "00", {"gender": None})]


def test_series_get_their_own_settings_and_scales(tmp_path):
    text = """
        subject,grade,year,school,a
        English,05,2014,x,1
        english,5.0,2015,x,1
        ENGLISH,5,2022,x,1
        reading,8,2015,x,1
        reading,8,2016,x,1
        reading,9,2017,x,1
    """
    overrides = [
        {"subject": "Reading", "base_year": 2016, "scale": {"mean": 500}, "groups": []},
        {"grade": 9, "scale_grade": 8, "scale": {"mean": 1}},
    ]
    models = small(
        tmp_path, text, base_year=[2022, 2014], groups=["School"], columns={"cluster": "school"}, series=overrides
    )
    cohorts = "select cohorts.subject, cohorts.grade, year, scales.grade, scales.base_year, is_provisional from cohorts"
    assert models.rows(f"{cohorts} left join tidy_scales as scales using (scale_id) order by all") == [
        ("English", "5", 2014, "5", 2014, False),
        ("English", "5", 2015, "5", 2014, False),
        ("English", "5", 2022, "5", 2022, True),
        ("reading", "8", 2015, None, None, False),
        ("reading", "8", 2016, "8", 2016, True),
        ("reading", "9", 2017, "8", 2016, True),
    ]
    wanted = [("5", 50, [["gender"], ["School"]]), ("8", 500, [["gender"]]), ("9", 500, [["gender"]])]
    assert models.rows("select grade, scale_mean, groups from adm_series order by 1") == wanted
    assert models.rows("select distinct anchorline_sampling_design(design)[1].clusters from tidy_packed_cohorts") == [
        ([0],)
    ]


def test_items_csv_renames_and_describes_items(tmp_path):
    (tmp_path / "items.csv").write_bytes(
        "Item;Same as;Max score;USE;testlet;steps;note\n"
        "old;middle;;;;;første\nmiddle;new;3;;;2;\nx;y;;Unlinked;t1;;\ny;x;;;;1;\n".encode("cp1252")
    )
    models = small(tmp_path, "year,old,new,x,y\n2014,1,,1,\n2015,,2,,0", complexity_factors=["steps"])
    assert models.rows("select item, max_score, use, testlet from items order by 1") == [
        ("new", 3, None, None),
        ("x", 1, "unlinked", "t1"),
    ]
    assert models.rows("select factors from items order by item") == [({"steps": "2"},), ({"steps": "1"},)]
    assert models.rows("select item, own_name from tidy_cohort_items order by all") == [
        ("new", "new"),
        ("new", "old"),
        ("x", "x"),
        ("x", "y"),
    ]


def test_reported_means_take_the_spelling_of_the_exports(tmp_path):
    (tmp_path / "reported.csv").write_text("Year;Group type;Group value;Mean\n2014/15;;;50,5\n2014;Gender;GIRL;51\n")
    found = small(tmp_path, "year,gender,a\n2014,girl,1").rows("select * from tidy_reported_means order by mean")
    assert found == [("all", "all", 2014, "all", "all", 50.5), ("all", "all", 2014, "gender", "girl", 51)]


SAMPLE = "id;year;weight;{};{};a\n1;2014;2;{};{};1\n2;2014;1,5;{};{};0"


@pytest.mark.parametrize(
    ("design", "cells", "weights", "factor"),
    [
        ({"prefix": "W_R", "fay": 0.5}, ("w_r10", "W_R2", 3, 1, "0,75", "2,25"), [1, 3, 2.25, 0.75], 2),
        ({"zone": "z", "half": "h", "per_zone": 1}, ("z", "h", 9, 1, 10, 0), [4, 2, 1.5, 0], 1),
        ({"zone": "z", "half": "h", "per_zone": 2}, ("z", "h", 9, 1, 10, 0), [4, 2, 0, 2, 1.5, 0, 1.5, 3], 0.5),
    ],
)
def test_replicate_weights(tmp_path, design, cells, weights, factor):
    models = small(tmp_path, SAMPLE.format(*cells), replicates=design)
    design = "select unnest(anchorline_sampling_design(design), max_depth := 2) from tidy_packed_cohorts"
    assert models.rows(design) == [(None, weights, factor)]


def test_a_refresh_reads_only_the_files_that_changed(tmp_path):
    study = StudyFolder(tmp_path / "it's {{ a }} æøå", FRAMES)
    assert study.run("check").returncode == 0
    staged = {path: path.stat().st_mtime_ns for path in (study.folder / "work" / "staged").rglob("*.arrow")}

    # The same size and the same modification time, but other contents.
    path = study.exports / "2016.csv"
    status = path.stat()
    path.write_text(path.read_text().replace("p2016-0,2016,girl", "p2016-0,2016,GIRX"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert study.run("check").returncode == 0
    assert sum(path.exists() and path.stat().st_mtime_ns == written for path, written in staged.items()) == 2
    assert "GIRX" in study.private("select cells::varchar from adm_scored_cohorts").to_csv()


@pytest.mark.parametrize(("hosts", "cause"), [({8: 10, 9: 8, 10: 9}, "circle"), ({9: 8, 10: 9}, "items with grade 9")])
def test_a_chain_of_grades_needs_an_end_and_common_items(tmp_path, hosts, cause):
    text = """
        grade,year,a1,a2,a3,b1,b2,b3
        8,2014,1,0,1,,,
        9,2014,1,1,0,,,
        10,2014,,,,1,0,1
    """
    models = small(tmp_path, text, series=[{"grade": grade, "scale_grade": host} for grade, host in hosts.items()])
    problems = models.problems()
    assert problems and all(cause in problem for problem in problems)
