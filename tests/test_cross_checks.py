"""The cross-check tables and pupil-level views of one study that holds every awkward case as a series."""

import numpy as np
import pandas as pd
import pytest

from anchorline.numerics.simulation.series import AnchorDesign
from support.cross_checks import FIXEST, fixest_sample
from support.studies import StudyFolder, simulated_frames

SCHOOL = """school's "name" {{ 1 }}"""
REPORTED = """subject,year,group_type,group_value,mean
history,2015,all,all,50
history,2015,gender,girl,51
history,2015,gender,boy,49.5
history,2001,all,all,48
"""


def history():
    """2014 is unlinked, 2015 and 2016 are one scale, and 2017 is alone on the next."""
    design = AnchorDesign(items=24, anchors=8, anchor_pupils=400, partial_credit_every=5)
    frames = simulated_frames((0, 0, 0.3, 0), design=design)
    rng = np.random.default_rng(0)
    for frame in frames.values():
        frame["form"] = np.repeat(["anchor", "main", "tiny"], [400, 596, 4])
        frame[SCHOOL] = np.repeat(["North", "South", "Hill", "Valley", "Islet"], [500, 426, 40, 30, 4])
        frame["weight"] = rng.uniform(1, 3, 1000).round(2)
        frame[["rw1", "rw2"]] = frame.weight.to_numpy()[:, None] * rng.choice([0.5, 1.5], (1000, 2))
    later = frames[2016]
    later["y3_01"] = 1 - later.y3_01
    later["rare"] = pd.array([None] * 996 + [0, 1, 1, 1], "Int8")
    later.loc[later[SCHOOL] == "Hill", later.columns.str.startswith("y3_")] = 0
    return {f"history{year}": frame.assign(subject="history") for year, frame in frames.items()}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    sample = fixest_sample()
    frames = history() | {
        "plain": sample.drop(columns=["weight", "cluster"]).assign(subject="plain"),
        "weighted": sample.drop(columns="cluster").assign(subject="weighted"),
        "weighted_schools": sample.assign(subject="weighted_schools"),
    }
    own_settings = {
        "subject": "history",
        "base_year": [2015, 2017],
        "groups": ["gender", SCHOOL],
        "absent_when": "never",
        "plausible_values": 3,
        "replicates": {"prefix": "rw", "fay": 0.5},
        "scale": {"mean": 500, "sd": 100},
        "percentiles": [2.5, 10, 50],
    }
    study = StudyFolder(
        tmp_path_factory.mktemp("checks"),
        frames,
        blanks="missing",
        drift="keep",
        series=[own_settings, {"subject": "weighted_schools", "plausible_values": 1}],
    )
    (study.folder / "reported.csv").write_text(REPORTED)
    return study.build()


def of_history(study, table, where="true"):
    return study.published(f"from {table} where subject = 'history' and {where} order by all")


@pytest.mark.parametrize("subject", ["plain", "weighted", "weighted_schools"])
@pytest.mark.parametrize(
    ("table", "key"), [("probability_trends", "trend"), ("anchor_representativeness", "representativeness")]
)
def test_regressions_match_fixest(study, subject, table, key):
    wanted = pd.DataFrame(FIXEST[subject][key])
    found = study.published(f"from {table} where subject = '{subject}' and status = 'published' order by year")
    np.testing.assert_allclose(found[wanted.columns], wanted, rtol=0, atol=1e-9)


def test_every_year_keeps_a_row_in_the_trend(study):
    trends = of_history(study, "probability_trends")
    assert trends.status.tolist() == ["unlinked", "reference", "published", "no_anchor_pupils"]
    assert trends.estimate.isna().tolist() == [True, False, False, True]
    assert trends.estimate[1] == 0 < trends.ci_lower[2]


def test_anchor_shares_are_weighted_and_change_from_the_first_year_on_the_scale(study):
    frames = history()
    shares = [
        np.average(frames[f"history{y}"].anchor00_1[:400] / 2, weights=frames[f"history{y}"].weight[:400])
        for y in (2015, 2016)
    ]
    found = of_history(study, "anchor_item_trends", "item = 'anchor00_1'")
    assert found.share_correct.tolist() == pytest.approx(shares)
    assert found.change_since_first.tolist() == pytest.approx([0, shares[1] - shares[0]])


def test_each_form_has_a_fit_or_a_reason(study):
    fits = of_history(study, "model_fit", "year <= 2015")
    assert fits.status.tolist() == ["suppressed", "unlinked", "suppressed", "suppressed", "published", "suppressed"]
    assert fits.df[4] == 24 * 25 / 2 - 2 and fits.rmsea.max() < 0.025
    # The total less both large forms would be the tiny one.
    assert fits.loc[fits.form != "main", ["pupil_count", "share_missing", "m2", "srmsr"]].isna().all(axis=None)


def test_item_statistics_explain_an_exclusion_and_hide_a_rare_item(study):
    items = of_history(study, "item_statistics").set_index(["year", "item"])
    reversed_key = items.loc[2016, "y3_01"]
    assert (
        reversed_key.status == "excluded" and "slope" in reversed_key.reason and reversed_key.item_rest_correlation < 0
    )
    assert items.loc[(2016, "rare"), ["pupil_count", "share_correct", "item_rest_correlation", "rmsd"]].isna().all()
    assert set(items.loc[2014].status) == {"unlinked"} and (items.loc[2014].item_rest_correlation > 0.1).all()
    assert items.loc[2015].rmsd.between(1e-4, 0.08).all()


def test_a_pupils_score_belongs_to_that_pupil(study):
    frame = history()["history2015"].set_index("pupil_id")[400:]
    scores = study.private("from pupil_scores where subject = 'history' and year = 2015").set_index("pupil_id")
    assert len(scores) == 1000 and np.isfinite(scores[["score", "standard_error", "eap"]]).all(axis=None)
    assert frame.filter(like="y2_").sum(axis=1).astype(float).corr(scores.score) > 0.95
    assert np.average(scores.eap, weights=scores.weight) == pytest.approx(500, abs=0.1)


def test_summaries_are_of_the_private_scores(study):
    girls = study.private("from pupil_scores where subject = 'history' and year = 2015 and labels['gender'] = 'girl'")
    found = of_history(study, "pupil_score_summaries", "year = 2015 and group_value = 'girl'").set_index("statistic")
    assert found.estimate["mean"] == pytest.approx(np.average(girls.score, weights=girls.weight))
    median = np.percentile(girls.score, 50, weights=girls.weight, method="inverted_cdf")
    assert found.estimate["percentile_50"] == pytest.approx(median, abs=2)
    shares = girls.groupby("level").weight.sum() / girls.weight.sum()
    assert found.estimate.filter(like="level").tolist() == pytest.approx(shares.tolist())
    assert "percentile_2.5" in found.index and found.lower_cut["level_2"] == found.upper_cut["level_1"]


def test_summaries_hide_what_the_official_tables_hide(study):
    summaries = of_history(study, "pupil_score_summaries")
    hidden = summaries[summaries.group_value.isin(["Islet", "Valley"])]
    assert set(hidden.status) == {"suppressed"} and hidden[["estimate", "pupil_count"]].isna().all(axis=None)
    assert summaries.groupby(["year", "group_value"]).size().eq(2 + 3 + 3).all()
    assert set(summaries.query("year == 2014 and group_type == 'all'").status) == {"unlinked"}


def test_a_percentile_needs_five_pupils_beyond_it(study):
    hill = of_history(study, "pupil_score_summaries", "year = 2015 and group_value = 'Hill'").set_index("statistic")
    assert hill.estimate.filter(like="percentile").notna().to_dict() == {
        "percentile_2.5": False,
        "percentile_10": False,
        "percentile_50": True,
    }


def test_a_school_all_in_one_level_hides_the_level_shares_that_would_give_it_away(study):
    levels = of_history(study, "pupil_score_summaries", "statistic like 'level%' and year in (2015, 2016)")
    shown = levels.dropna(subset="estimate").groupby("year").group_value.agg(set)
    # Valley and Islet are hidden already, and cover it.
    assert shown[2016] == {"all", "girl", "boy", "North", "South"} and shown[2015] - shown[2016] == {"Hill"}
    official = of_history(study, "level_shares", "year in (2015, 2016) and estimate is not null")
    assert official.groupby("year").group_value.agg(set).equals(shown)


def test_reported_means_and_gaps_stand_beside_ours(study):
    found = of_history(study, "reported_comparison").set_index(["year", "group_value"])
    ours = of_history(study, "scale_trends", "year = 2015").set_index("group_value").estimate
    assert found.difference[2015, "girl"] == pytest.approx(ours["girl"] - 51)
    assert found.loc[(2015, "girl"), ["compared_with", "reported_gap"]].tolist() == ["boy", 1.5]
    assert found.gap[2015, "girl"] == pytest.approx(ours["girl"] - ours["boy"])
    assert found.loc[(2001, "all"), ["status", "reported_mean"]].tolist() == ["no_responses", 48]


def test_plausible_values_come_with_their_pupils_design(study):
    values = study.private("from plausible_values where subject = 'history' order by pupil_id").set_index("pupil_id")
    exports = pd.concat(history().values()).query("year > 2014").set_index("pupil_id").sort_index()
    assert values.index.equals(exports.index) and list(values.filter(like="pv")) == ["pv1", "pv2", "pv3"]
    assert values[["gender", SCHOOL]].to_numpy().tolist() == exports[["gender", SCHOOL]].to_numpy().tolist()
    np.testing.assert_allclose(values[["weight", "replicate1", "replicate2"]], exports[["weight", "rw1", "rw2"]])
    base = values[values.year == 2015]
    assert (base.pv1.mean(), base.pv1.std()) == pytest.approx((500, 100), abs=7)
    scores = study.private("select pupil_id, eap from pupil_scores where subject = 'history'").set_index("pupil_id")
    assert 0.85 < base.pv2.corr(scores.eap) < 0.97


def test_a_series_gets_only_the_plausible_values_that_it_asks_for(study):
    values = study.private("from plausible_values where subject <> 'history'").merge(fixest_sample(), on="pupil_id")
    assert set(values.subject) == {"weighted_schools"} and values.pv1.notna().all()
    assert values[["pv2", "replicate1", "gender"]].isna().all(axis=None)
    assert values.groupby(["year_x", "cluster_x"]).cluster_y.nunique().eq(1).all()
