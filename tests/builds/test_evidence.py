"""One study with something to find in every table of evidence, built twice: late pupils arrive between."""

import numpy as np
import pandas as pd
import pytest

from support.designs import Bank
from support.studies import StudyFolder

pytestmark = pytest.mark.long

PUPILS, YEARS = 3000, (2014, 2015, 2016)
DOMAINS = {"algebra": np.arange(12), "Geometry": np.arange(12, 24), "riddles": np.arange(24, 26)}
MOVES = {"algebra": 0.1, "Geometry": -0.1, "riddles": 0}
UNFAIR, TWINS, MISKEYED = 3, (14, 15), 26
# Cape and Dune can be pooled. Eyot never has enough, and Fjord's last year is one short of being shown.
SMALL = {"Cape": (6, 6, 6), "Dune": (7, 5, 8), "Eyot": (2, 2, 2), "Fjord": (1, 1, 9), "Glen": (9, 9, 9)}


def export(rng, bank, step, schools, first_id=0):
    theta, is_girl = rng.normal(size=len(schools)), np.arange(len(schools)) % 2 == 0
    abilities = np.tile(theta[:, None], 27)
    for name, items in DOMAINS.items():
        abilities[:, items] += MOVES[name] * step
    abilities[is_girl, UNFAIR] -= 0.9 / bank.slopes[UNFAIR]
    draws = rng.random(abilities.shape)
    draws[:, TWINS[1]] = np.where(rng.random(len(theta)) < 0.6, draws[:, TWINS[0]], draws[:, TWINS[1]])
    is_right = draws < bank.chances(np.arange(27), abilities)
    answers = pd.DataFrame(np.where(is_right, "A", rng.choice(list("BCD"), draws.shape))).add_prefix("q")
    background = {"year": YEARS[step], "gender": np.where(is_girl, "girl", "boy"), "school": schools}
    return answers.assign(pupil_id=first_id + np.arange(len(theta)), **background), theta


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    rng = np.random.default_rng(3)
    bank = Bank(rng)
    bank.new(27, spread=0.7)
    bank.difficulties[list(TWINS)] = 0
    study = StudyFolder(tmp_path_factory.mktemp("evidence"), groups=["school"], pooled_years=3, levels=[45])
    study.abilities = {}
    for step, year in enumerate(YEARS):
        small = np.repeat(list(SMALL), [sizes[step] for sizes in SMALL.values()])
        frame, theta = export(rng, bank, step, np.r_[small, rng.choice(["North", "South"], PUPILS - len(small))])
        study.add({year: frame}).abilities[year] = pd.Series(theta, frame.school)
    items = pd.DataFrame({"item": [f"q{n}" for n in range(27)], "key": np.where(np.arange(27) == MISKEYED, "B", "A")})
    items["domain"] = pd.Series({item: name for name, own in DOMAINS.items() for item in own})
    items.loc[13, "domain"], items.loc[MISKEYED, "use"] = "geometry", "no"
    items.to_csv(study.folder / "items.csv", index=False)
    study.build()
    study.first = {name: study.published(f"from {name}") for name in ("pooled_trends", "item_bias")}
    late = export(rng, bank, 2, ["Fjord", *["Holm", "Isle", "Jetty"] * 4, *["North"] * 12], PUPILS)[0]
    return study.add({"late": late}).build()


def notices(study, code):
    return study.private(f"select message from rev_notices where code = '{code}'").message.tolist()


def test_the_unfair_item_alone_is_flagged_and_by_gender_alone(study):
    flagged = study.published("from item_bias where is_flagged")
    assert (set(flagged.item), set(flagged.group_type), len(flagged)) == ({f"q{UNFAIR}"}, {"gender"}, 6)
    assert flagged.query("group_value == 'girl'").effect_size.mean() == pytest.approx(0.9, abs=0.15)
    (text,) = notices(study, "item_bias")
    assert "gender" in text and f"1, such as q{UNFAIR} (+" in text


def test_the_twins_alone_depend_on_each_other(study):
    flagged = study.published("from item_dependence where is_flagged")
    assert set(zip(flagged.item, flagged.other_item, strict=True)) == {("q14", "q15"), ("q15", "q14")}
    assert "1, such as q14 and q15." in notices(study, "local_dependence")[0]


def test_the_wrong_key_is_pointed_out(study):
    found = study.private("select distinct item, option from rev_item_options where is_likely_key")
    assert found.to_numpy().tolist() == [[f"q{MISKEYED}", "A"]]
    counts = study.private(
        "select sum(pupil_count) as n from rev_item_options where year = 2015 group by item, ability_band"
    )
    assert counts.n.tolist() == [PUPILS / 5] * 27 * 5
    gaps = study.private(
        "select observed - expected as gap from rev_item_curves where item = 'q0' and year = 2014 and pupil_count > 300"
    )
    assert 0 < gaps.gap.abs().max() < 0.05


def test_domains_move_apart_and_one_without_enough_items_says_so(study):
    last = study.published("from domain_trends where year = 2016 and group_type = 'all'").set_index("domain")
    assert last.status.to_dict() == {"algebra": "published", "Geometry": "published", "riddles": "not_linked"}
    for name in ("algebra", "Geometry"):
        assert abs(last.estimate[name] - 50 - 20 * MOVES[name]) < 3 * last.standard_error[name] < 1.5
    assert "riddles" in notices(study, "domain_not_linked")[0]


def test_precision_and_its_curves_agree(study):
    found = study.published("""
        select reliability, classification_accuracy, sum(density) * 2.5 as mass,
            weighted_avg(information / (information + 1), density) as from_curves
        from test_precision join precision_curves using (year, form) group by all""")
    assert len(found) == 3 and found.classification_accuracy.between(0.85, 0.95).all()
    assert found.mass.tolist() == pytest.approx([1] * 3, abs=0.01)
    assert found.reliability.tolist() == pytest.approx(found.from_curves.tolist(), abs=0.02)


@pytest.mark.parametrize(
    ("changes", "figures", "measure", "detail"),
    [
        ("percentile_changes", "percentile_trends", "estimate", ", percentile"),
        ("level_changes", "level_shares", "estimate", ", level"),
        ("gap_changes", "group_gaps", "estimate", ""),
        ("sd_changes", "scale_trends", "sd", ""),
    ],
)
def test_a_change_is_the_difference_of_two_figures_that_are_shown(study, changes, figures, measure, detail):
    keys = f"group_type, group_value{detail}"
    found = study.published(f"""
        select c.*, b.{measure} - a.{measure} as difference from {changes} as c
        join (select *, year as from_year from {figures}) as a using (from_year, {keys})
        join (select *, year as to_year from {figures}) as b using (to_year, {keys})""")
    np.testing.assert_allclose(found.estimate, found.difference, atol=1e-9)
    assert (found.standard_error > 0).all()
    assert {"girl", "North"} < set(found.group_value) <= {"all", "girl", "boy", "North", "South"}


def test_small_schools_are_pooled_unless_that_gives_a_few_away(study):
    pooled = study.first["pooled_trends"].set_index("group_value")
    assert pooled.pupil_count[["Cape", "Dune", "all"]].tolist() == [18, 20, 3 * PUPILS]
    truth = 50 + 10 * np.mean([own["Cape"] for own in study.abilities.values()])
    assert pooled.estimate["Cape"] == pytest.approx(truth, abs=2.5)
    # The total less all the other schools would be Eyot.
    assert list(pooled.query("status == 'suppressed'").index) == ["Eyot", "Fjord"]


def test_the_whole_pool_is_the_mean_of_its_years(study):
    (found,) = study.published("""
        select pool.estimate - weighted_avg(year.estimate, year.pupil_count) as gap
        from pooled_trends as pool join scale_trends as year using (group_value)
        where group_value = 'all' group by pool.estimate""").gap
    assert abs(found) < 1e-9


def test_a_year_that_would_undo_a_pooled_figure_stays_hidden(study):
    """Eyot and Fjord are out as a sum, by subtraction. Less Fjord's ten of 2016, that would leave nine pupils."""
    (status,) = study.published("select status from scale_trends where group_value = 'Fjord' and year = 2016").status
    assert status == "suppressed"


def test_the_links_by_curves_agree_with_the_official_one(study):
    means = study.published(
        "pivot (select method, year, estimate from method_comparison) on method using any_value(estimate)"
    )
    for method in ("stocking_lord", "haebara"):
        assert 0 < (means[method] - means.fcip).abs().max() < 0.5


def test_a_trial_s_arms_differ_by_their_gains_and_everyone_s_is_the_latent_gain(awkward):
    gains = awkward.published("from group_gains where group_type <> 'gender'").set_index("group_value")
    (latent,) = awkward.published("from change_summary where metric = 'latent'").itertuples()
    assert (gains.estimate["all"], gains.standard_error["all"]) == pytest.approx(
        (latent.estimate, latent.standard_error)
    )
    assert gains.compared_with.dropna().to_dict() == {"control": "<i>taught"}
    assert gains.difference["control"] == pytest.approx(gains.estimate["control"] - gains.estimate["<i>taught"])
