from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from anchorline.numerics.rasch.joint import NotEstimable, calibrate
from anchorline.numerics.rasch.linking import link
from anchorline.numerics.rasch.simulation import PrePostDesign, draw_pairs

DESIGN = PrePostDesign(pupils=1000, anchors=(0.0, -1.0, -0.5, 0.5, 1.0), gain=0.5)


def drawn(seed=0, **changes):
    return draw_pairs(np.random.default_rng(seed), replace(DESIGN, **changes))


def linked(pairs, may_free=True):
    return link(calibrate(pairs.post), calibrate(pairs.pre), np.full(pairs.pre.scores.shape[1], may_free))


def refusal(pairs):
    with pytest.raises(NotEstimable) as raised:
        linked(pairs)
    return raised.value.problem, raised.value.items.tolist()


def test_steady_anchors_are_held_at_the_reference_values():
    pairs = drawn()
    result = linked(pairs)
    assert result.is_kept.tolist() == DESIGN.is_anchor.tolist()
    assert_allclose(result.linked.measures[:5], calibrate(pairs.post).measures[:5])


def test_a_displaced_anchor_is_freed_and_shows_in_both_directions():
    result = linked(drawn(displacement=1.5))
    assert np.flatnonzero(result.is_freed).tolist() == [0]
    assert result.displacements[0] < -1 < 1 < result.reverse_displacements[0]
    assert np.abs(result.displacements[1:5]).max() < 0.25


def test_an_anchor_that_may_not_be_freed_is_kept():
    assert linked(drawn(displacement=1.5), may_free=False).is_kept.sum() == 5


def test_a_displaced_anchor_that_must_stay_does_not_push_others_out():
    pairs = drawn(anchors=(0.0, -1.0, 0.5, 1.0), displacement=3.0)
    result = linked(pairs, may_free=np.arange(10) > 0)
    assert result.is_kept.sum() == 4
    assert_allclose(result.displacements, linked(pairs, may_free=False).displacements)
    assert result.displacements[1:4].max() > 0.5


def test_a_small_displacement_is_kept_however_significant():
    result = linked(drawn(pupils=20_000, displacement=0.3))
    assert result.is_kept[0]
    assert abs(result.displacements[0]) > 5 * result.errors[0]


def test_the_error_of_a_displacement_is_its_spread_between_studies():
    links = [linked(drawn(seed, pupils=200), may_free=False) for seed in range(150)]
    spread = np.std([result.displacements[:5] / result.errors[:5] for result in links])
    assert 0.85 < spread < 1.1


def test_two_anchors_are_too_few():
    assert refusal(drawn(anchors=(0.0, 1.0))) == ("too_few_anchors", [0, 1])


def test_freeing_may_not_leave_fewer_than_three():
    assert refusal(drawn(anchors=(0.0, -1.0, 1.0), displacement=1.5)) == ("too_much_drift", [0])


def test_no_more_than_a_third_may_be_freed():
    pairs = drawn(anchors=(-1.5, 1.5, -1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0))
    pairs.post.scores[:, [0, 1]] = pairs.post.scores[:, [1, 0]]
    assert linked(pairs).is_freed.sum() == 2
    pairs = drawn(anchors=(-1.5, 1.5, -1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0))
    pairs.post.scores[:, :4] = pairs.post.scores[:, [1, 0, 3, 2]]
    assert refusal(pairs) == ("too_much_drift", [0, 1, 2, 3])


def test_an_item_that_everyone_solves_on_one_occasion_is_no_anchor():
    pairs = drawn()
    pairs.post.scores[:, 1] = 1
    assert np.flatnonzero(linked(pairs).is_kept).tolist() == [0, 2, 3, 4]


def test_a_score_that_only_one_occasion_reaches_is_estimated_there():
    pairs = drawn(partial_credit_every=2)
    pairs.post.scores[:, 4] = pairs.post.scores[:, 4].clip(0, 1)
    result = linked(pairs, may_free=False)
    assert result.is_kept[4]
    assert result.linked.items.parameters[4, 1] == pytest.approx(calibrate(pairs.post).items.parameters[4, 1])
    top = result.linked.items.probabilities(result.linked.central_theta)[4, 2]
    assert top @ result.linked.counts[4].sum(axis=0) == pytest.approx(result.linked.counts[4, 2].sum())
