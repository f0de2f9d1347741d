"""The chain's rules, against simulated truths and refits."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorline.numerics.calibration.information import measure_information
from anchorline.numerics.design.responses import MISSING, Form, Responses
from anchorline.numerics.item_models.difficulties import item_steps
from anchorline.numerics.linking import variants
from anchorline.numerics.linking.chain import calibrate_chain
from anchorline.numerics.linking.concurrent import calibrate_concurrently, concurrent_covariances
from anchorline.numerics.linking.inputs import Rules
from anchorline.numerics.linking.sensitivity import leave_each_anchor_out
from anchorline.numerics.linking.wander import Wander
from support.chains import DESIGN, Simulated, as_cohort, as_cohorts, with_weights
from support.intervals import Figures

THREE_YEARS = ((0, 1), (0.3, 1.1), (0.6, 1.2))


def figures(chain):
    assert chain.failure is None
    return np.array([(link.population.mean, link.population.sd) for link in chain.links])


def freed(link):
    return {item: check.freed_because for item, check in link.anchor_checks.items() if check.freed_because}


def test_a_cohort_far_from_the_base_year_is_recovered():
    study = Simulated(((0, 1), (1.3, 1.5)), 20_000, replace(DESIGN, anchor_pupils=15_000))
    np.testing.assert_allclose(figures(calibrate_chain(study.cohorts, Rules()))[1], (1.3, 1.5), atol=0.06)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), is_graded=st.booleans(), missing=st.sampled_from([0, 0.02]))
def test_row_order_item_order_and_layout_change_nothing(seed, is_graded, missing):
    study = Simulated(pupils=900, design=replace(DESIGN, anchor_pupils=600), seed=seed).with_missing(missing)
    numbers, rearranged = study.rng.permutation(len(study.items)), []
    for responses in study.responses:
        scores = np.full((responses.pupil_count, len(numbers)), MISSING, np.uint8)
        for form, rows in zip(responses.forms, np.split(study.rng.permutation(len(scores)), [600]), strict=True):
            scores[np.ix_(rows, numbers[form.items])] = form.scores
        one_form = Form(np.arange(len(numbers)), scores, responses.weights)
        rearranged.append(Responses((one_form.keeping((scores != MISSING).any(axis=0)),)))
    rules = Rules(polytomous_model="graded" if is_graded else "gpcm")
    first, second = (calibrate_chain(cohorts, rules) for cohorts in (study.cohorts, as_cohorts(rearranged)))
    np.testing.assert_allclose(figures(first), figures(second), atol=2e-5)
    np.testing.assert_allclose(first.errors.between(0, 1).covariance, second.errors.between(0, 1).covariance, atol=2e-5)


def test_a_weight_of_two_is_two_pupils_and_a_constant_factor_is_nothing():
    study = Simulated()
    counts = 1 + (np.arange(3000) % 3 == 0)
    weighted = [with_weights(responses, 250 * counts) for responses in study.responses]
    repeated = [
        Responses(tuple(Form(f.items, s := f.scores.repeat(c, axis=0), np.ones(len(s))) for f, c in parts))
        for parts in (zip(r.forms, np.split(counts, [2000]), strict=True) for r in study.responses)
    ]
    first, second = (figures(calibrate_chain(as_cohorts(responses), Rules())) for responses in (weighted, repeated))
    np.testing.assert_allclose(first, second, atol=2e-5)


def test_a_later_year_changes_no_earlier_figure_or_error():
    cohorts = Simulated(THREE_YEARS, design=replace(DESIGN, wander=0.1, anchor_lifetime=2)).cohorts
    short, long = calibrate_chain(cohorts[:2], Rules()), calibrate_chain(cohorts, Rules())
    np.testing.assert_array_equal(figures(short), figures(long)[:2])
    np.testing.assert_allclose(short.errors.between(0, 1).covariance, long.errors.between(0, 1).covariance, rtol=1e-9)


def test_items_that_cannot_be_scaled_are_set_aside_with_a_reason():
    study = Simulated()
    constant, reversed_, rare, unwanted, gapped = (study.names.index(f"y2_0{n}") for n in (1, 2, 3, 4, 5))
    study.rescore(1, constant, np.ones_like).rescore(1, reversed_, lambda scores: 1 - scores)
    study.rescore(1, rare, lambda scores: np.where(np.arange(len(scores))[:, None] < 4, scores, MISSING))
    study.rescore(1, study.anchors[1], lambda scores: 1 - scores).rescore(1, study.anchors[2], np.ones_like)
    study.rescore(1, gapped, lambda scores: scores * (scores != 1))
    chain = calibrate_chain(study.cohorts, Rules(never_used=frozenset({unwanted})))
    assert chain.links[1].excluded == {
        constant: "no variation",
        reversed_: "slope under 0.1",
        rare: "too few responses",
        unwanted: "not used, by items.csv",
        study.anchors[1]: "slope under 0.1",
        study.anchors[2]: "no variation",
    }
    (values,) = (item.values for item in chain.links[1].items if item.number == gapped)
    assert values.uses_score.tolist() == [[True, False, True]]
    assert figures(chain)[1, 0] == pytest.approx(0.3, abs=0.08)


def test_an_item_that_repeats_another_runs_away_and_is_set_aside():
    study = Simulated()
    for form in study.responses[0].forms:
        form.scores[:, 2] = form.scores[:, 3] = form.scores[:, 1]
    chain = calibrate_chain(study.cohorts, Rules())
    assert set(chain.links[0].excluded.values()) == {"slope over 10"}
    assert figures(chain)[1, 0] == pytest.approx(0.3, abs=0.08)


def test_a_leaked_anchor_is_freed_once_and_then_links_as_a_new_item():
    study = Simulated(THREE_YEARS, 8000, replace(DESIGN, anchor_pupils=8000))
    leaked = study.anchors[3]
    study.drift(1, leaked, -1.5).drift(2, leaked, -1.5)
    chain = calibrate_chain(study.cohorts, Rules())
    assert [freed(link) for link in chain.links] == [{}, {leaked: "drift"}, {}]
    assert chain.links[1].anchor_checks[leaked].displacement == pytest.approx(-1.5, abs=0.15)
    np.testing.assert_allclose(figures(chain), THREE_YEARS, atol=0.06)
    for rules in (Rules(drift="keep"), Rules(always_kept=frozenset({leaked}))):
        kept = calibrate_chain(study.cohorts, rules)
        assert not freed(kept.links[1]) and figures(kept)[1, 0] > figures(chain)[1, 0] + 0.04


def test_a_drifted_anchor_that_must_stay_puts_no_blame_on_the_others():
    study = Simulated(design=replace(DESIGN, anchors=5))
    study.drift(1, study.anchors[1], -3)
    forced = calibrate_chain(study.cohorts, Rules(always_kept=frozenset({study.anchors[1]})))
    kept = calibrate_chain(study.cohorts, Rules(drift="keep"))
    np.testing.assert_allclose(figures(forced), figures(kept), atol=2e-5)
    assert forced.links[1].anchor_checks[study.anchors[1]].displacement < -2


def test_drift_in_over_a_third_of_the_anchors_stops_the_chain():
    study = Simulated()
    for anchor, shift in zip(study.anchors[1:5], (-1.5, 1.5, -1.5, 1.5), strict=True):
        study.drift(1, anchor, shift)
    failure = calibrate_chain(study.cohorts, Rules()).failure
    assert (failure.problem, failure.items) == ("too_much_drift", study.anchors[1:5])


def test_an_anchor_declared_new_from_a_year_leaves_earlier_years_alone():
    study = Simulated((*THREE_YEARS, (0.6, 1)))
    plain = calibrate_chain(study.cohorts, Rules())
    decided = calibrate_chain(study.cohorts, Rules(new_from={study.anchors[0]: 2016}))
    assert [list(freed(link)) for link in decided.links] == [[], [], [study.anchors[0]], []]
    np.testing.assert_array_equal(figures(decided)[:2], figures(plain)[:2])


def test_a_year_with_two_anchors_is_not_linked():
    study = Simulated()
    chain = calibrate_chain(study.cohorts, Rules(never_linked=frozenset(study.anchors[2:])))
    assert (len(chain.links), chain.failure.problem) == (1, "too_few_anchors")


def test_an_anchor_that_gains_a_score_is_a_new_item():
    study = Simulated()
    study.rescore(0, study.anchors[0], lambda scores: scores.clip(max=1))
    assert list(freed(calibrate_chain(study.cohorts, Rules()).links[1])) == [study.anchors[0]]


def test_leaving_an_anchor_out_in_one_step_equals_the_refit():
    study = Simulated(THREE_YEARS, design=replace(DESIGN, anchor_lifetime=3, wander=0.1))
    chain = calibrate_chain(study.cohorts, Rules(drift="keep"))
    one_step = leave_each_anchor_out(chain.links)
    assert len(one_step) == 10
    refits = {
        anchor: figures(calibrate_chain(study.cohorts, Rules(drift="keep", never_linked=frozenset({anchor}))))[:, 0]
        for anchor in one_step
    }
    np.testing.assert_allclose(list(one_step.values()), list(refits.values()), atol=0.004)
    assert np.abs(np.array(list(refits.values())) - figures(chain)[:, 0]).max() > 0.02


def test_last_year_freed_equals_renaming_each_retired_anchor_in_its_last_year():
    study = Simulated(THREE_YEARS, design=replace(DESIGN, anchor_lifetime=3))
    fits = variants.last_year_freed(calibrate_chain(study.cohorts, Rules()).links)
    retired = np.setdiff1d(study.responses[1].items, study.responses[2].items)
    forms = [replace(f, items=f.items + 1000 * np.isin(f.items, retired)) for f in study.responses[1].forms]
    renamed = calibrate_chain(as_cohorts([study.responses[0], Responses(tuple(forms)), study.responses[2]]), Rules())
    np.testing.assert_allclose([fit.populations[0].mean for fit in fits], figures(renamed)[:, 0], atol=2e-5)


def test_concurrent_errors_equal_the_inverse_of_the_whole_information_matrix():
    links = calibrate_chain(Simulated(THREE_YEARS, 2500).cohorts, Rules()).links
    concurrent, rows, places, blocks = calibrate_concurrently(links), {}, [], []
    fit = concurrent.fit
    for link, items, *at in zip(links, concurrent.cohort_items, fit.populations, fit.expectations, strict=True):
        keys = [(link.items[i], p) for i, p in np.argwhere(items.parameter_rows >= 0)]
        keys += [] if link.sets_scale else [(link.cohort.year, "mean"), (link.cohort.year, "sd")]
        places.append([rows.setdefault(key, len(rows)) for key in keys])
        blocks.append(
            measure_information(
                link.packed, items, *at, link.cohort.sampling, np.zeros(len(items), bool)
            ).observed.array()[: len(keys), : len(keys)]
        )
    whole = np.zeros((len(rows), len(rows)))
    for own, block in zip(places, blocks, strict=True):
        whole[np.ix_(own, own)] += block
    for own, covariance in zip(places, concurrent_covariances(links, concurrent), strict=True):
        np.testing.assert_allclose(
            covariance.array()[: len(own), : len(own)], np.linalg.inv(whole)[np.ix_(own, own)], atol=1e-9
        )


def test_errors_of_a_change_and_of_later_items_match_their_spread_over_runs():
    design = replace(DESIGN, items=12, anchors=6, anchor_pupils=700)
    study, changes, slopes = Simulated(design=design), [], []
    for _ in range(150):
        cohorts = study.redrawn(pupils=1000)
        chain = calibrate_chain(cohorts, Rules(drift="keep"))
        changes.append(Figures(chain, 1).change_since(Figures(chain, 0)))
        steps = item_steps(chain.links[1].fit.items, chain.covariances[1])
        slopes.append((steps.discriminations[-1], steps.discrimination_errors[-1]))
    spread = np.std([change.estimate for change in changes])
    assert np.mean([change.standard_error for change in changes]) == pytest.approx(spread, rel=0.2)
    assert np.mean(slopes, axis=0)[1] == pytest.approx(np.std(slopes, axis=0)[0], rel=0.2)


def test_the_errors_expect_the_shrinking_that_noisy_anchor_slopes_cause():
    study, shrinking = Simulated(design=replace(DESIGN, items=24, anchors=20, anchor_pupils=120)), []
    for _ in range(200):
        chain = calibrate_chain(study.redrawn(pupils=300, populations=((0, 1), (0, 1))), Rules(drift="keep"))
        shrinking.append((chain.links[1].population.sd - 1, chain.errors.between(1, 1).bias[-1]))
    found, expected = np.mean(shrinking, axis=0)
    assert expected == pytest.approx(found, rel=0.4)


@pytest.mark.parametrize(("displacement", "is_counted"), [(0.55, True), (0.9, False)])
def test_a_freed_anchor_counts_as_wandering_unless_it_moved_too_far_for_that(displacement, is_counted):
    wander = Wander(excess=20, excess_per_variance=2000, displacement_count=20, degrees_of_freedom=19)
    assert (wander.with_freed(displacement, 0.1**2, largest_z=3.5).variance > wander.variance) == is_counted


def test_anchors_that_wander_by_testlet_widen_the_error_when_the_testlets_are_declared():
    study = Simulated(pupils=8000, design=replace(DESIGN, anchors=15, anchor_pupils=8000))
    testlets = {anchor: str(place // 3) for place, anchor in enumerate(study.anchors)}
    for anchor, testlet in testlets.items():
        study.drift(1, anchor, 0.1 * (int(testlet) - 2))
    by_item, by_testlet = (
        np.sqrt(calibrate_chain(study.cohorts, Rules(testlets=declared)).errors.between(1, 1).covariance[2, 2])
        for declared in ({}, testlets)
    )
    assert by_item == pytest.approx(np.std([-0.2, -0.1, 0, 0.1, 0.2] * 3, ddof=1) / np.sqrt(15), rel=0.3)
    assert by_testlet == pytest.approx(np.std([-0.2, -0.1, 0, 0.1, 0.2], ddof=1) / np.sqrt(5), rel=0.3)


def test_an_imported_bank_is_held_and_frees_every_year():
    study = Simulated(THREE_YEARS, design=replace(DESIGN, anchor_lifetime=3))
    chain = calibrate_chain(study.cohorts, Rules())
    bank = [replace(item, is_imported=True) for item in {item for link in chain.links for item in link.items}]
    np.testing.assert_allclose(figures(calibrate_chain(study.cohorts, Rules(), bank)), figures(chain), atol=2e-5)
    later = calibrate_chain(study.cohorts[1:], Rules(), bank)
    np.testing.assert_allclose(figures(later), figures(chain)[1:], atol=2e-5)
    assert all(link.is_held.all() and not link.sets_scale for link in later.links)


def test_a_guest_grade_is_measured_on_the_bank_and_leaves_it_alone():
    study = Simulated()
    hosts = study.cohorts
    older = study.redrawn(pupils=3000, populations=((0.5, 1), (0.8, 1)))
    guests = [as_cohort(cohort.year, cohort.responses, lineage=("9",)) for cohort in older]
    both = figures(calibrate_chain([hosts[0], guests[0], hosts[1], guests[1]], Rules()))
    np.testing.assert_allclose(both[::2], figures(calibrate_chain(hosts, Rules())), atol=2e-5)
    np.testing.assert_allclose(both[1::2, 0] - both[::2, 0], 0.5, atol=0.08)
