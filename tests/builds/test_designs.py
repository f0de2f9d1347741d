"""One study with a series of each design that an office may have."""

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import hadamard

from support.studies import StudyFolder, simulated_frames

pytestmark = pytest.mark.long

SCHOOL = np.arange(1000) % 40


def series(subject, frames=None, grade=8, **columns):
    frames = frames or simulated_frames()
    return {f"{subject}{grade}_{y}": f.assign(subject=subject, grade=grade, **columns) for y, f in frames.items()}


@pytest.fixture(scope="module")
def study(tmp_path_factory, built_study):
    plain = simulated_frames()
    stronger = {year: frame[frame.iloc[:, 3:].mean(axis=1) > 0.4] for year, frame in plain.items()}
    sampled = {"weight": 1 + SCHOOL % 3, "school": SCHOOL}
    ratios = 1 + 0.5 * (2 * (SCHOOL % 2) - 1)[:, None] * hadamard(32)[SCHOOL // 2 + 1]
    replicates = {f"rep{number + 1}": sampled["weight"] * ratio for number, ratio in enumerate(ratios.T)}
    leaked = plain | {
        2016: plain[2016].assign(anchor06_1=plain[2016].anchor06_1.where(lambda s: s.isna() | (s.index % 20 == 0), 1))
    }
    folder = StudyFolder(
        tmp_path_factory.mktemp("designs"),
        series("shared")
        | series("shared", stronger, grade=9)
        | series("rescaled", simulated_frames(means=(0, 0.3, 0, 0.3, 0.6)))
        | series("banked", {year: plain[year] for year in (2015, 2016)})
        | series("weighted", weight=sampled["weight"])
        | series("heavier", weight=700.5 * sampled["weight"])
        | series("fay", weight=sampled["weight"], **replicates)
        | series("zones", **sampled, zone=SCHOOL // 2, half=SCHOOL % 2)
        | series("clustered", **sampled)
        | series("points", region=np.resize(["north", "south", "south", "west", "west"], 1000))
        | series("leaked", leaked)
        | series("decided", leaked),
        ignore=["school"],
        series=[
            {"grade": 9, "scale_grade": 8},
            {"subject": "rescaled", "base_year": [2015, 2017]},
            {"subject": "banked", "item_bank": {"file": "bank.csv", "form": "difficulty", "d": 1}},
            {"subject": "fay", "replicates": {"prefix": "rep", "fay": 0.5}},
            {"subject": "zones", "replicates": {"zone": "zone", "half": "half", "per_zone": 2}},
            {"subject": "clustered", "columns": {"cluster": "school"}, "ignore": []},
            {"subject": "points", "groups": ["region"]},
            {"subject": "points", "scale": {"mean": 500, "sd": 100}, "levels": [650], "percentiles": [33]},
        ],
    )
    bank = pd.read_csv(built_study.folder / "published" / "latest" / "item_parameters.csv")
    bank.assign(subject="banked", grade=8, base_year=None).to_csv(folder.folder / "bank.csv", index=False)
    (folder.folder / "items.csv").write_text(
        "subject,item,use,new_from\ndecided,anchor06_1,yes,\ndecided,anchor02_1,unlinked,\ndecided,anchor03_1,,2016\n"
    )
    return folder.build()


def national(study, subject, grade=8, table="scale_trends"):
    return study.published(
        f"from {table} where (subject, grade, group_type) = ('{subject}', '{grade}', 'all') order by all"
    )


def test_a_guest_grade_is_on_its_hosts_scale_and_does_not_move_it(study, built_study):
    host, alone = (
        national(study, "shared"),
        built_study.published("from scale_trends where group_type = 'all' order by year"),
    )
    columns = ["estimate", "sd", "standard_error"]
    np.testing.assert_allclose(host[columns], alone[columns], atol=1e-3)
    assert (national(study, "shared", grade=9).estimate > host.estimate + 2).all()


def test_a_rescaled_series_gives_no_change_across_its_break(study):
    trend = national(study, "rescaled")
    assert trend.status.tolist() == ["unlinked"] + ["published"] * 4
    assert trend.base_year[1:].tolist() == [2015, 2015, 2017, 2017]
    assert trend.estimate[[1, 3]].tolist() == [50, 50]
    changes = national(study, "rescaled", table="scale_changes").set_index(["from_year", "to_year"])
    assert changes.estimate.dropna().index.tolist() == [(2015, 2016), (2017, 2018)]
    assert changes.status[2016, 2017] == "different_scales"


def test_our_own_item_parameters_give_the_same_figures_without_the_base_year(study):
    columns = ["estimate", "sd"]
    np.testing.assert_allclose(national(study, "banked")[columns], national(study, "shared")[columns][1:], atol=1e-3)


def test_a_constant_factor_in_the_weights_changes_nothing(study):
    weighted, columns = national(study, "weighted"), ["estimate", "sd", "standard_error", "pupil_count"]
    np.testing.assert_allclose(national(study, "heavier")[columns], weighted[columns], atol=1e-6)
    assert weighted.pupil_count.tolist() == [1000] * 3
    assert abs(weighted.estimate - national(study, "shared").estimate).max() > 0.02


def test_a_sampling_design_changes_errors_and_no_estimate(study):
    weighted, fay, zones, clustered = (national(study, name) for name in ("weighted", "fay", "zones", "clustered"))
    for design in (fay, zones, clustered):
        np.testing.assert_allclose(design.estimate, weighted.estimate, atol=1e-6)
        assert 1e-3 < abs(design.sampling_error / weighted.sampling_error - 1).max() < 0.5
    # Both are the same sum of squares over zones.
    np.testing.assert_allclose(fay.standard_error, zones.standard_error, atol=1e-6)


def test_scale_levels_and_percentiles_follow_their_settings(study):
    points, plain = national(study, "points"), national(study, "shared")
    np.testing.assert_allclose(
        points[["estimate", "sd", "ci_upper"]], 10 * plain[["estimate", "sd", "ci_upper"]], atol=0.01
    )
    top = national(study, "points", table="level_shares").query("year == 2014 and level == 2")
    assert (top.lower_cut.item(), top.estimate.item()) == (650, pytest.approx(0.067, abs=0.015))
    assert set(national(study, "points", table="percentile_trends").percentile) == {33}


def test_a_gap_to_the_whole_cohort_allows_for_the_group_being_part_of_it(study):
    year = "subject = 'points' and year = 2016"
    means = study.published(f"from scale_trends where {year} and group_type = 'region' order by group_value")
    gaps = study.published(f"from group_gaps where {year} and group_type = 'region' order by group_value")
    assert gaps.compared_with.tolist() == ["all"] * 3
    np.testing.assert_allclose(gaps.estimate, means.estimate - national(study, "points").estimate[2])
    # The cohort's mean is nearly the average of its independent groups'.
    contrasts = np.eye(3) - np.array([0.2, 0.4, 0.4])
    np.testing.assert_allclose(gaps.standard_error, np.sqrt(contrasts**2 @ means.sampling_error**2), rtol=0.03)


def test_a_leak_is_freed_on_record_unless_items_csv_decides(study):
    freed = study.published(
        "select subject, item, year, reason from anchor_drift where decision = 'freed' order by all"
    )
    assert freed.to_numpy().tolist() == [
        ["decided", "anchor02_1", 2015, "unlinked in items.csv"],
        ["decided", "anchor02_1", 2016, "unlinked in items.csv"],
        ["decided", "anchor03_1", 2016, "new_from in items.csv"],
        ["leaked", "anchor06_1", 2016, "drift"],
    ]
