"""Whole builds of pre/post studies. Each subject is a case of its own, so that two builds serve them all."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from anchorline.commands import demo_pre_post
from anchorline.numerics.rasch.joint import calibrate
from anchorline.numerics.rasch.latent import Pairs, fit_latent
from anchorline.numerics.rasch.simulation import PrePostDesign, draw_pairs
from anchorline.study import Study
from support.rasch import exports, sitting
from support.studies import StudyFolder, simulated_frames

DESIGN = PrePostDesign(pupils=300, anchors=(0.0, -1.0, -0.5, 0.5, 1.0), gain=0.8)
WEIGHTS = 1.0 + np.arange(300) % 4
TABLES = ["change_summary", "rasch_items", "rasch_anchors", "rasch_tests", "score_conversions", "pre_post_bins"]


def drawn(**changes):
    return draw_pairs(np.random.default_rng(1), replace(DESIGN, **changes))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pre_post")
    frames = {year: frame.assign(subject="trend") for year, frame in simulated_frames((0, 0.2)).items()}
    frames |= exports(drawn(partial_credit_every=3), "plain")
    frames |= exports(drawn(partial_credit_every=3), "reversed")
    frames |= {
        name: frame.iloc[::-1, ::-1] for name, frame in exports(drawn(partial_credit_every=3), "flipped").items()
    }
    frames |= exports(drawn(), "sample", weight=WEIGHTS, cluster=np.arange(300) // 15)
    frames |= exports(drawn(pupils=9), "tiny")
    frames |= exports(drawn(pre_mean=-1.6, gain=3.2), "gifted")
    for subject in ("freed", "drift_kept", "listed"):
        frames |= exports(drawn(displacement=2.0), subject)
    for subject in ("leavers", "strangers", "alone", "unfinished"):
        frames |= exports(drawn(), subject)
    frames["listed_pre"] = frames["listed_pre"].rename(columns={"q3": "old name"})
    frames["leavers_pre"], frames["leavers_post"] = frames["leavers_pre"][3:], frames["leavers_post"][:280]
    frames["strangers_pre"], frames["strangers_post"] = frames["strangers_pre"][:150], frames["strangers_post"][145:]
    frames["unfinished_post"] = frames["unfinished_post"][:5]
    del frames["alone_post"]
    frames["alone_pre"] = frames["alone_pre"].assign(easy=1, rare=pd.array([0, 1] * 4 + [None] * 292))

    register = "subject,item,use,same_as\nlisted,q0,yes,\nlisted,q1,unlinked,\nlisted,q2,no,\nlisted,old name,,q3\n"
    (folder / "items.csv").write_text(register)
    series = [
        demo_pre_post.write_study(Study(folder)),
        {"subject": "reversed", "reference_occasion": "pre"},
        {"subject": "drift_kept", "drift": "keep"},
    ]
    return StudyFolder(folder, frames, blanks="missing", series=series).build()


def table(study, name, subject, *index):
    read = study.private if name == "pupil_gains" else study.published
    rows = read(f"select * exclude (subject) from {name} where subject = '{subject}'")
    return rows.set_index(list(index)).sort_index() if index else rows


def test_raw_and_theta_gains_get_scipys_paired_t_test(study):
    summary, gains = table(study, "change_summary", "leavers", "metric"), table(study, "pupil_gains", "leavers")
    pairs = gains[gains.is_paired]
    assert (len(gains), len(pairs)) == (300, 277)
    for metric, score in (("raw", "raw_score"), ("theta", "theta")):
        pre, post = pairs[f"pre_{score}"].astype(float), pairs[f"post_{score}"].astype(float)
        test = stats.ttest_rel(post, pre)
        wanted = {
            "pupil_count": 277,
            "pre_mean": pre.mean(),
            "post_mean": post.mean(),
            "t": test.statistic,
            "p_value": test.pvalue,
            "ci_lower": test.confidence_interval().low,
            "effect_size": (post - pre).mean() / np.sqrt((pre.var() + post.var()) / 2),
            "gain_correlation": pairs.raw_gain.corr(pairs.theta_gain),
        }
        assert summary.loc[metric, list(wanted)].to_dict() == pytest.approx(wanted, rel=1e-6, abs=0)


def test_each_pupil_is_paired_with_their_own_scores(study):
    pairs, gains = drawn(partial_credit_every=3), table(study, "pupil_gains", "plain", "pupil_id")
    frames = exports(pairs, "plain")
    gains = gains.loc[frames["plain_pre"].pupil_id]
    assert gains.pre_raw_score.tolist() == frames["plain_pre"].filter(regex="^q").sum(axis=1).tolist()
    assert_allclose(gains.post_theta, calibrate(pairs.post).pupil_measures()[0], atol=1e-6)
    curve = table(study, "score_conversions", "plain", "occasion", "raw_score").loc["pre"]
    assert_allclose(gains.pre_theta, curve.theta[gains.pre_raw_score], atol=0.0025)  # which is rounded to 0.005


def test_the_release_holds_the_trends_too_and_no_pupils_own_gain(study):
    assert study.published("select * from information_schema.columns where column_name = 'pupil_id'").empty
    assert len(table(study, "scale_trends", "trend").year.unique()) == 2


def test_the_latent_gain_follows_weights_and_clusters(study):
    pairs, row = drawn(), table(study, "change_summary", "sample", "metric").loc["latent"]
    weighted = Pairs(replace(pairs.pre, weights=WEIGHTS), replace(pairs.post, weights=WEIGHTS), np.arange(300) // 15)
    fit = fit_latent(weighted, DESIGN.is_anchor)
    assert (row.estimate, row.degrees_of_freedom) == pytest.approx((fit.gain, fit.degrees_of_freedom), abs=1e-5)
    assert row.standard_error == pytest.approx(fit.linearised_error(), rel=0.2)
    assert row.ci_lower < DESIGN.gain < row.ci_upper


def test_the_order_of_rows_and_columns_changes_no_figure(study):
    for name in TABLES:
        pd.testing.assert_frame_equal(table(study, name, "flipped"), table(study, name, "plain"), atol=1e-9)


def test_the_reference_occasion_sets_the_origin(study):
    for subject, reference in (("plain", "post"), ("reversed", "pre")):
        tests = table(study, "rasch_tests", subject, "occasion")
        assert tests.index[tests.is_reference].tolist() == [reference]
        assert tests.mean_difficulty[reference] == pytest.approx(0, abs=1e-9)
    plain, turned = (table(study, "rasch_anchors", subject, "pre_item") for subject in ("plain", "reversed"))
    assert_allclose(turned[["pre_displacement", "post_displacement"]], plain[["pre_displacement", "post_displacement"]])


def test_drift_and_items_csv_decide_the_anchors(study):
    def decisions(subject):
        return table(study, "rasch_anchors", subject, "pre_item").decision.to_dict()

    assert decisions("freed") == {"q0": "freed", "q1": "kept", "q2": "kept", "q3": "kept", "q4": "kept"}
    assert set(decisions("drift_kept").values()) == {"kept"}
    assert decisions("listed")["q0"] == "kept"
    anchors = table(study, "rasch_anchors", "listed", "pre_item")
    assert anchors.joined_by.to_dict() == {"old name": "same_as", "q0": "name", "q4": "name"}
    items = table(study, "rasch_items", "listed", "item")
    assert items.status["q2"].tolist() == ["excluded"] * 2
    assert items.measure["q1"].nunique() == 2


def test_the_demo_finds_its_anchors_by_their_factors_and_frees_the_displaced_one(study):
    anchors = table(study, "rasch_anchors", demo_pre_post.SUBJECT, "pre_item")
    assert anchors.post_item.tolist() == ["post_1", "post_2", "post_3", "post_4"]
    assert anchors.decision.tolist() == ["freed", "kept", "kept", "kept"]
    assert_allclose(anchors.difficulty_correlation, anchors.pre_difficulty.corr(anchors.post_difficulty), atol=0.005)
    latent = table(study, "change_summary", demo_pre_post.SUBJECT, "metric").loc["latent"]
    assert 0 < latent.ci_lower < demo_pre_post.TRUE_GAIN < latent.ci_upper


def test_factors_are_correlated_with_separate_difficulties(study):
    export = {o: pd.read_csv(study.exports / f"analogies_{o}.csv").filter(like=f"{o}_") for o in ("pre", "post")}
    pre, post = (calibrate(sitting(export[occasion])).measures for occasion in ("pre", "post"))
    difficulties = np.r_[pre + (post - pre)[1:4].mean(), post]
    wanted = stats.pearsonr(pd.read_csv(study.folder / "items.csv").ab_changes.dropna(), difficulties)
    row = table(study, "factor_correlations", demo_pre_post.SUBJECT, "factor").loc["ab_changes"]
    assert (row.item_count, row.correlation, row.p_value) == pytest.approx((12, *wanted))


def test_reliability_and_targeting_come_from_pupils_measures(study):
    gains, row = table(study, "pupil_gains", "plain"), table(study, "rasch_tests", "plain", "occasion").loc["post"]
    assert row.reliability == pytest.approx(1 - (gains.post_error**2).mean() / gains.post_theta.var(ddof=0))
    assert (row.mean_theta, row.targeting) == (pytest.approx(gains.post_theta.mean()), "on_target")
    assert table(study, "rasch_tests", "gifted", "occasion").targeting.tolist() == ["too_easy", "too_hard"]


def test_one_occasion_alone_gives_the_item_tables(study):
    items = table(study, "rasch_items", "alone", "item")
    assert items.status[["easy", "q0", "rare"]].tolist() == ["extreme", "used", "suppressed"]
    assert items.measure["easy"] < items.measure.drop("easy").min()
    assert items.loc["rare", ["measure", "infit", "item_total_correlation"]].isna().all()
    assert table(study, "score_conversions", "alone").raw_score.tolist() == list(range(10))
    assert table(study, "change_summary", "alone").empty


def test_a_study_of_too_few_pupils_publishes_no_figure(study):
    for name in TABLES:
        assert table(study, name, "tiny").select_dtypes("number").isna().all(axis=None), name
    assert table(study, "change_summary", "tiny").status.tolist() == ["suppressed"] * 3


def test_an_occasion_of_too_few_pupils_leaves_the_other_alone(study):
    tests = table(study, "rasch_tests", "unfinished", "occasion")
    assert tests.status.to_dict() == {"pre": "published", "post": "suppressed"}
    assert tests.is_reference.to_dict() == {"pre": True, "post": False}
    assert table(study, "rasch_items", "unfinished", "occasion").measure["post"].isna().all()


def test_the_items_errors_cannot_be_solved_for_the_pupils_at_each_raw_score(study):
    items = table(study, "rasch_items", "leavers", "occasion").loc["post"]
    thetas = table(study, "score_conversions", "leavers", "occasion", "raw_score").loc["post"].theta.iloc[1:-1]
    chances = 1 / (1 + np.exp(items.measure.to_numpy()[:, None] - thetas.to_numpy()))
    solved = np.linalg.lstsq(chances * (1 - chances), items.standard_error.to_numpy() ** -2)[0]
    true = table(study, "pupil_gains", "leavers").post_raw_score.value_counts().reindex(thetas.index, fill_value=0)
    assert np.abs(solved - true).max() > 10


def test_no_difference_of_counts_shows_a_few_pupils(study):
    tests = table(study, "rasch_tests", "leavers", "occasion")
    assert tests.pupil_count.to_dict() == {"pre": 297, "post": 277}  # 3 pupils sat only the post-test
    assert tests.pupils_seen_once.dropna().to_dict() == {"pre": 20}
    assert tests.mean_theta["post"] == pytest.approx(
        table(study, "change_summary", "leavers", "metric").post_mean.theta
    )
    totals = table(study, "pre_post_bins", "leavers").groupby("variable").pupil_count.sum()
    assert totals.to_dict() == {"pre_theta": 297, "raw_gain": 277}

    # Five pupils sat both tests.
    assert table(study, "rasch_tests", "strangers").pupils_seen_once.isna().all()
    assert table(study, "change_summary", "strangers").select_dtypes("number").isna().all(axis=None)
    assert "raw_gain" not in set(table(study, "pre_post_bins", "strangers").variable)


def test_bins_are_large_enough_and_hold_the_pupils_between_their_bounds(study):
    assert study.published("select * from pre_post_bins").pupil_count.min() >= 10
    gains, bins = table(study, "pupil_gains", "plain"), table(study, "pre_post_bins", "plain", "variable", "bin")
    for variable, theta in (("pre_theta", gains.pre_theta), ("raw_gain", gains.theta_gain)):
        own = bins.loc[variable]
        binned = theta.groupby(np.digitize(gains[variable], own.lower_bound[1:]))
        assert len(own) > 5
        assert binned.size().tolist() == own.pupil_count.tolist()
        assert_allclose(binned.mean(), own.theta_mean)


@pytest.fixture(scope="module")
def reasons(tmp_path_factory):
    frames = exports(drawn(anchors=(0.0, 1.0)), "unanchored")
    frames |= exports(drawn(anchors=(0.0, -1.0, 1.0), displacement=2.0), "drifting")
    frames |= exports(drawn(anchors=(-2.0, -1.0, -0.5, 0.5, 1.0, 2.0)), "renamed")
    frames["renamed_post"] = frames["renamed_post"].rename(columns={f"q{n}": f"q{5 - n}" for n in range(6)})
    frames |= exports(drawn(), "omitting")
    omitting = frames["omitting_pre"].assign(form="A")
    frames["omitting_pre"] = pd.concat([omitting[:60].replace(0, pd.NA), omitting[60:]])
    for subject, scores in {
        "split": [[1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 1, 0], [1, 1, 0, 1]],
        "runaway": [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1], [1, 2, 1], [2, 1, 1]],
        "flat": [[0, 0, 0], [1, 1, 1]],
    }.items():
        frame = pd.DataFrame(scores * 6).add_prefix("q")
        frames[subject] = frame.assign(pupil_id=frame.index, subject=subject, occasion="pre")
    folder = tmp_path_factory.mktemp("refused")
    study = StudyFolder(folder, frames, series=[{"subject": "renamed", "drift": "keep"}])
    lines = study.refusal().splitlines()
    assert not (folder / "published" / "latest").exists()
    return lines


@pytest.mark.parametrize(
    ("subject", "words"),
    [
        ("unanchored", ["have 2 (q0, q1)", "same_as"]),
        ("drifting", ["displaced ones (q0)", "items.csv"]),
        ("renamed", ["6 anchors", "different items"]),
        ("omitting", ["blanks: missing or blanks: wrong"]),
        ("split", ["pre-test", "disconnected", "use to no"]),
        ("runaway", ["did not converge", "q0, q1"]),
        ("flat", ["lowest or highest possible score"]),
    ],
)
def test_a_refusal_names_its_cause_and_remedy(reasons, subject, words):
    (reason,) = (line for line in reasons if f" {subject}" in line)
    assert all(word in reason for word in words), reason
