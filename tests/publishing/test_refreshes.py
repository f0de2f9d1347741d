"""One study through a run of nightly builds. Each fixture is a night, and builds on the one before."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from anchorline.publishing import postgres
from support.studies import StudyFolder, simulated_frames

OFFICIAL = ["scale_trends", "scale_changes", "percentile_trends", "level_shares", "group_gaps", "participation"]
SETTINGS = {"groups": ["municipality", ["gender", "municipality"]]}
SIZES = {"North": 500, "South": 393, "Fjord": 30, "Hill": 30, "=Valley": 26, "Islet": 4, None: 3}
PLACES = [place for place, size in SIZES.items() for _ in range(size)]
EXEMPT = ["North"] * 11 + ["South"] * 3


def frames():
    order = np.random.default_rng(0).permutation(1000)
    places, exempt = np.array(PLACES + EXEMPT)[order], (order >= len(PLACES)).astype(int)
    return {year: frame.assign(municipality=places, exempt=exempt) for year, frame in simulated_frames().items()}


FRAMES = frames()
CORRECTED_ITEMS = FRAMES[2015].select_dtypes("Int8").dropna(axis=1).columns[:2]
LATE_PUPIL = FRAMES[2015].query("municipality == 'Fjord'").head(1).assign(pupil_id="late")


@dataclass
class Release:
    folder: Path

    def __getitem__(self, table):
        return pd.read_parquet(self.folder / f"{table}.parquet")

    def rows(self, table, condition):
        """Without is_provisional, and with a change filed under its later year."""
        rows = self[table]
        rows = rows if "year" in rows else rows.rename(columns={"to_year": "year", "first_year": "year"})
        return rows.query(condition).drop(columns=["is_provisional", "is_kept"], errors="ignore").reset_index(drop=True)


def assert_same(before, after, condition, tables=OFFICIAL):
    for table in tables:
        pd.testing.assert_frame_equal(
            before.rows(table, condition), after.rows(table, condition), check_exact=True, check_dtype=False, obj=table
        )


def newest(study):
    return Release((study.folder / "published" / "latest").resolve())


def configure(study, **settings):
    (study.folder / "anchorline.yml").write_text(yaml.safe_dump(SETTINGS | settings))
    return study


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refreshes") / "it's [a] study"
    return StudyFolder(folder, {year: FRAMES[year] for year in (2014, 2015)}, **SETTINGS)


@pytest.fixture(scope="module")
def first(study):
    return newest(study.build())


def test_a_small_group_and_its_cover_are_hidden_in_every_table(first):
    means = first.rows("scale_trends", "year == 2015 and group_type == 'municipality'").set_index("group_value")
    assert means.pupil_count.dropna().to_dict() == {"North": 503, "South": 393, "Fjord": 30, "Hill": 30}
    assert set(means.query("status == 'suppressed'").index) == {"=Valley", "Islet"}
    checked = set()
    for path in first.folder.glob("*.parquet"):
        table = first[path.stem]
        if "group_value" in table and len(hidden := table[table.group_value.isin(["Islet", "=Valley"])]):
            labels = hidden.filter(regex="year$|_cut$|^(percentile|level|min_group_size)$").columns
            assert hidden.drop(columns=labels).select_dtypes("number").isna().all(axis=None), path.stem
            checked.add(path.stem)
    assert checked >= set(OFFICIAL)


def test_crossed_groups_do_not_add_up_to_a_hidden_one(first):
    counts = first.rows("participation", "year == 2015").set_index("group_value").pupil_count
    assert counts["girl | North"] + counts["boy | North"] == counts["North"]
    assert counts[["girl | =Valley", "boy | =Valley"]].isna().all()


def test_few_exempt_pupils_are_hidden_and_covered(first):
    exempt = first.rows("participation", "year == 2015").set_index("group_value").exempt
    assert exempt[["all", "Fjord"]].tolist() == [14, 0] and exempt[["North", "South"]].isna().all()


def test_a_percentile_needs_five_pupils_beyond_it(first):
    shown = first.rows("percentile_trends", "year == 2015 and group_value == 'Fjord' and status == 'published'")
    assert shown.percentile.tolist() == [25, 50, 75]


def test_nothing_new_makes_no_release_even_without_the_warehouse(study, first):
    shutil.rmtree(study.folder / "work")
    os.utime(study.exports / "2015.csv")
    assert "Nothing has changed" in study.run().stdout
    assert newest(study) == first


@pytest.fixture(scope="module")
def one_late_pupil(study, first):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(postgres.URL_VARIABLE, "postgres:/loader:s3cret")
        done = study.add({"late": LATE_PUPIL}).run()
    return newest(study), done


def test_one_late_pupil_reaches_the_whole_cohort_and_no_group(first, one_late_pupil):
    second, _ = one_late_pupil
    assert second.rows("scale_trends", "group_type == 'all'").pupil_count.tolist() == [986, 987]
    assert_same(first, second, "year == 2014 or group_type != 'all'")
    assert second["participation"].query("group_value == 'Fjord'").is_kept.tolist() == [False, True]


def test_one_late_pupil_s_responses_and_score_cannot_be_read_from_two_releases(first, one_late_pupil):
    second, _ = one_late_pupil
    answered = list(LATE_PUPIL.select_dtypes("Int8").dropna(axis=1))
    assert set(second["item_statistics"].query("is_kept").item) == set(answered)
    by_item = ["item_statistics", "anchor_item_trends", "anchor_drift", "anchor_sensitivity", "item_parameters"]
    for table in by_item:
        assert len(second.rows(table, f"year == 2015 and item in {answered}"))
    assert_same(first, second, f"year == 2015 and item in {answered}", by_item)
    assert_same(first, second, f"item in {answered}", ["item_parameters"])
    by_cohort = ["pupil_score_summaries", "probability_trends", "anchor_representativeness", "model_fit"]
    assert_same(first, second, "year == 2015", by_cohort)


def test_a_failed_load_is_reported_without_the_url_and_keeps_the_release(study, one_late_pupil):
    second, done = one_late_pupil
    assert done.returncode == 1 and "PostgreSQL did not get it" in done.stderr
    assert second.folder.name == "00002"
    written = [path.read_bytes() for path in study.folder.rglob("*") if path.is_file()]
    assert not any(b"s3cret" in content for content in [*written, (done.stdout + done.stderr).encode()])


@pytest.fixture(scope="module")
def new_year(study, one_late_pupil):
    """With a scale that moves by less than the tolerance, a new percentile, and Hill's scores corrected."""
    corrected = FRAMES[2015].copy()
    corrected.loc[corrected.municipality == "Hill", CORRECTED_ITEMS] = 0
    study.add({2015: corrected})
    configure(study, scale={"mean": 50.003}, percentiles=[5, 10, 25, 40, 50, 75, 90, 95])
    done = study.add({2016: FRAMES[2016].iloc[:700]}).run()
    assert done.returncode == 0, done.stderr
    return newest(study), done


def test_final_figures_and_their_bank_are_carried_forward_exactly(first, new_year):
    third, _ = new_year
    assert_same(first, third, "year == 2014", set(OFFICIAL) - {"percentile_trends"})
    assert_same(first, third, "year == 2014 and percentile != 40", ["percentile_trends"])
    assert_same(first, third, "year == 2014 and method == 'fcip'", ["item_parameters"])
    assert third.rows("percentile_trends", "percentile == 40 and group_type == 'all'").estimate.count() == 3
    assert third["revisions"].empty


def test_a_change_is_provisional_if_either_year_is(new_year):
    changes = new_year[0]["scale_changes"]
    assert changes.is_provisional.equals(changes.to_year == 2016)


def test_a_change_does_not_give_away_the_present_mean_of_a_kept_group(first, new_year):
    third, _ = new_year
    assert_same(first, third, "year == 2015 and group_value == 'Fjord'", ["scale_trends"])
    means = third.rows("scale_trends", "group_value == 'Fjord'").set_index("year").estimate
    (change,) = third.rows("scale_changes", "group_value == 'Fjord' and from_year == 2015").estimate
    assert change == pytest.approx(means[2016] - means[2015], abs=1e-9)


def test_a_kept_group_whose_scores_are_corrected_is_updated(first, new_year):
    before, after = (r.rows("scale_trends", "year == 2015 and group_value == 'Hill'") for r in (first, new_year[0]))
    assert after.estimate[0] < before.estimate[0] - 0.5


def test_a_kept_item_is_updated_once_the_minimum_of_pupils_are_rescored(new_year):
    are_few = FRAMES[2015].query("municipality == 'Hill'")[CORRECTED_ITEMS].sum() < 10
    is_kept = new_year[0]["item_statistics"].query("year == 2015").set_index("item").is_kept
    assert is_kept[CORRECTED_ITEMS].tolist() == are_few.tolist() and set(are_few) == {True, False}


def test_a_much_smaller_cohort_is_flagged(new_year):
    third, done = new_year
    assert third.rows("participation", "group_type == 'all'").is_cohort_much_smaller.tolist() == [False, False, True]
    assert "2016 in the study has under 80%" in done.stdout


@pytest.fixture(scope="module")
def refused(study, new_year):
    (study.exports / "2016.csv").unlink()
    return study.add({2015: FRAMES[2015].iloc[:800]}).refusal(), newest(study)


def test_moving_a_final_year_or_removing_any_is_refused(new_year, refused):
    message, latest = refused
    assert "2015 in the study is final" in message and "2016 in the study was released" in message
    assert "2014 in" not in message and "--revise" in message
    assert latest == new_year[0]


@pytest.fixture(scope="module")
def revised(study, refused):
    return newest(study.build("--revise", "=200 pupils' rows were {{ test }} data"))


def test_a_revision_lists_old_and_new_values_and_leaves_other_years_alone(new_year, revised):
    third, _ = new_year
    assert_same(third, revised, "year == 2014")
    national = "year == 2015 and group_type == 'all'"
    (listed,) = revised.rows(
        "revisions", f"{national} and table_name == 'scale_trends' and measure == 'estimate'"
    ).itertuples()
    assert [listed.old_value, listed.new_value] == [
        r.rows("scale_trends", national).estimate[0] for r in (third, revised)
    ]
    assert set(revised["revisions"].year) == {2015, 2016}
    assert revised["releases"].reason.dropna().tolist() == ["=200 pupils' rows were {{ test }} data"]


def test_a_final_year_stays_final_when_it_is_the_newest_again(revised):
    assert not revised["scale_trends"].is_provisional.any()


@pytest.fixture(scope="module")
def rescaled(study, revised):
    """After more late pupils, so that there are groups to keep."""
    late = pd.concat([LATE_PUPIL, LATE_PUPIL.assign(pupil_id="later")])
    configure(study.add({"late": late}), scale={"mean": 500, "sd": 100}, min_group_size=40, levels=[750])
    return newest(study.build("--revise", "A new scale"))


def test_no_figure_is_kept_on_an_old_scale(rescaled):
    assert rescaled["scale_trends"].estimate.dropna().between(400, 600).all()


def test_a_raised_minimum_hides_final_groups_in_the_revisions_too(revised, rescaled):
    assert revised.rows("scale_trends", "group_value == 'Fjord'").estimate.notna().all()
    listed = rescaled.rows("revisions", "group_value == 'Fjord'")
    assert len(listed) and listed[["old_value", "new_value"]].isna().all(axis=None)
    assert rescaled.rows("scale_trends", "group_value == 'Fjord'").estimate.isna().all()


def test_levels_that_place_nearly_everyone_are_hidden(rescaled):
    assert set(rescaled.rows("level_shares", "year == 2014 and group_value == 'North'").status) == {"suppressed"}


def test_a_late_pupil_holds_back_neither_a_correction_nor_new_levels(tmp_path):
    frames = simulated_frames((0, 0.2), pupils=2000)
    right, late = frames[2015], frames[2015].tail(2).assign(pupil_id=["late", "later"])
    miskeyed = right.copy()
    miskeyed.loc[:399, miskeyed.filter(like="anchor").columns[:1]] *= np.arange(400)[:, None] % 10 > 0
    study = StudyFolder(tmp_path, frames | {2015: miskeyed}, drift="keep")
    first, second = newest(study.build()), newest(study.add({2015: right, "late": late[:1]}).build())
    before, after = (r.rows("scale_trends", "year == 2015").set_index("group_value").estimate for r in (first, second))
    assert 0.2 < (after - before)["all"] < 1
    assert (after - before).tolist() == pytest.approx([(after - before)["all"]] * 3, abs=0.15)

    StudyFolder(tmp_path, {"late": late}, drift="keep", levels=[55]).build("--revise", "New levels")
    third = newest(study)
    assert_same(second, third, "group_type == 'gender'", ["scale_trends"])
    shares = third.rows("level_shares", "year == 2015 and group_type == 'gender'")
    assert set(shares.status) == {"published"} and set(shares.lower_cut.dropna()) == {55}
    assert shares.pupil_count.sum() == 2 * 2001
