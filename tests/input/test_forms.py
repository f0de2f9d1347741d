"""Forms inferred from patterns of answers, against the design that the answers came from."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorline.exports.forms import infer_forms, merge_unfinished


def blocks(*forms, size=10):
    """(forms, items) from each form's block numbers."""
    return np.array([np.isin(range(1 + max(map(max, forms))), form).repeat(size) for form in forms])


DESIGNS = {
    "one form": (blocks([0, 1, 2]), [1]),
    "anchors in place": (blocks([0, 1, 2], [0, 1, 3]), [0.94, 0.06]),
    "anchors in addition": (blocks([0, 1, 2], [0, 1, 2, 3]), [0.94, 0.06]),
    "anchors for most": (blocks([0, 1, 2], [0, 1, 2, 3]), [0.1, 0.9]),
    "very few anchor pupils": (blocks([0, 1, 2], [0, 1, 2, 3]), [0.995, 0.005]),
    "chained booklets": (blocks(*([n, (n + 1) % 8] for n in range(8))), [1 / 8] * 8),
    "balanced booklets": (blocks(*([n, (n + 1) % 7, (n + 3) % 7] for n in range(7))), [1 / 7] * 7),
}


def answered(rng, design, shares, pupils, blank_share=0.0, slow_share=0.0):
    """What each pupil was given, and what they answered: both (pupils, items)."""
    given = design[rng.choice(len(design), pupils, p=shares)]
    skipping = blank_share * rng.uniform(0.2, 1.8, (pupils, 1))
    unreached = (rng.random((pupils, 1)) < slow_share) * rng.integers(1, 9, (pupils, 1))
    is_reached = given[:, ::-1].cumsum(axis=1)[:, ::-1] > unreached
    return given, given & is_reached & (rng.random(given.shape) >= skipping)


def inferred_items(answers):
    forms = infer_forms(answers.T)
    return np.array([answers[forms == form].any(axis=0) for form in range(forms.max() + 1)])[forms]


@pytest.mark.parametrize("pupils", [1500, 8000])
@pytest.mark.parametrize(("blank_share", "slow_share"), [(0, 0), (0.05, 0), (0.2, 0), (0, 0.3), (0.1, 0.3)])
@pytest.mark.parametrize("name", DESIGNS)
def test_the_design_is_recovered(name, blank_share, slow_share, pupils):
    given, answers = answered(np.random.default_rng(1), *DESIGNS[name], pupils, blank_share, slow_share)
    is_wrong = (inferred_items(answers) != given).any(axis=1)
    # A slow pupil who also skips can miss a whole block, and then looks like one who was not given it.
    assert is_wrong.mean() <= (0.01 if blank_share else 0)


def test_an_item_that_many_skip_is_not_a_form():
    answers = np.ones((1000, 20), bool)
    answers[:400, 7] = False
    assert inferred_items(answers).all()


def test_a_choice_between_two_items_is_two_forms():
    answers = np.ones((1000, 20), bool)
    answers[:400, 7] = answers[400:, 8] = False
    assert (inferred_items(answers) == answers).all()


@pytest.mark.parametrize(("who", "form_count"), [("weak", 1), ("random", 2), ("a few", 2), ("all but the strong", 2)])
def test_a_last_part_that_only_weak_pupils_lack_is_blanks(who, form_count):
    rng = np.random.default_rng(1)
    theta = rng.normal(size=1000)
    choices = {
        "weak": theta < -0.5,
        "random": rng.random(1000) < 0.3,
        "a few": theta < -2,
        "all but the strong": theta < 1,
    }
    lacking = choices[who]
    is_given = ~(lacking & (np.arange(20) >= 15)[:, None])
    scores = (is_given & (rng.logistic(size=(20, 1000)) < theta)).astype(np.uint8)
    assert merge_unfinished(infer_forms(is_given), is_given, scores).max() + 1 == form_count


def test_a_stray_answer_is_not_a_blank_for_everyone_else():
    answers = np.ones((1000, 20), bool)
    answers[1:, 7] = False
    assert (inferred_items(answers) == answers).all()


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(0, 1000), st.sampled_from(list(DESIGNS)))
def test_the_order_of_pupils_changes_nothing(seed, name):
    rng = np.random.default_rng(seed)
    _, answers = answered(rng, *DESIGNS[name], 300, 0.1, 0.2)
    order = rng.permutation(300)
    assert (infer_forms(answers[order].T) == infer_forms(answers.T)[order]).all()
