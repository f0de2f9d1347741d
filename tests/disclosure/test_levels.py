import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorline.numerics.disclosure.levels import hidden_levels
from anchorline.numerics.disclosure.suppression import hidden_groups
from support.hierarchies import DESIGNS, groups_of, nothing_released, random_pupils
from support.studies import StudyFolder, simulated_frames


def hide(groups, is_uniform, is_suppressed=False, stays_hidden=False):
    rows = groups.membership.toarray()
    group_of = np.array([np.flatnonzero(of := groups.groupings == n) @ rows[of] for n in set(groups.groupings)])
    flags = (np.broadcast_to(flag, len(rows)) for flag in (is_uniform, is_suppressed, stays_hidden))
    return hidden_levels(group_of, groups.counts, *flags, 10)


def hidden_names(sizes, uniform, stays_hidden=()):
    """A school's first letter is its municipality."""
    pupils = pd.DataFrame({"school": np.repeat(list(sizes), list(sizes.values()))})
    groups, names = groups_of(pupils.assign(town=pupils.school.str[0]), [["school"], ["town"]])
    is_hidden = hide(groups, np.isin(names, uniform), stays_hidden=np.isin(names, stays_hidden))
    return set(np.array(names)[is_hidden])


@pytest.mark.parametrize("groupings", DESIGNS)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), rate=st.sampled_from([0.02, 0.2, 0.9]))
def test_uniform_shares_cannot_be_solved_for_and_the_next_release_hides_the_same(groupings, seed, rate):
    rng = np.random.default_rng(seed)
    groups, _ = groups_of(random_pupils(rng, schools=25, mean_size=30), groupings)
    is_suppressed = hidden_groups(groups, 10, nothing_released(groups))
    is_uniform = (rng.random(len(groups.sizes)) < rate) & (groups.sizes < groups.sizes[0])
    is_hidden = hide(groups, is_uniform, is_suppressed)
    assert not is_hidden[0] and is_hidden[is_uniform | is_suppressed].all()
    assert (hide(groups, is_uniform, is_suppressed, stays_hidden=is_hidden) == is_hidden).all()
    rows = groups.membership.toarray()
    shown, wanted = rows[~is_hidden].T, rows[is_uniform].T
    assert (np.abs(shown @ np.linalg.lstsq(shown, wanted)[0] - wanted).max(axis=0) > 1e-6).all()


@pytest.mark.parametrize(
    ("uniform", "stays_hidden", "wanted"),
    [
        ([], [], set()),
        (["a1"], [], {"a1", "a2"}),
        (["a1"], ["a3"], {"a1", "a3"}),
        # Two uniform schools do not cover each other, unless they are many pupils together.
        (["a1", "a2"], [], {"a1", "a2", "a3"}),
        (["b1", "b2"], [], {"b1", "b2"}),
        (["c", "c1"], [], {"c", "c1", "a", "a1"}),
        (["all"], [], {"all", "a", "a1", "a2", "a3", "b", "b1", "b2", "c", "c1"}),
    ],
)
def test_the_smallest_cover_is_taken(uniform, stays_hidden, wanted):
    sizes = {"a1": 15, "a2": 20, "a3": 60, "b1": 70, "b2": 80, "c1": 12}
    assert hidden_names(sizes, uniform, stays_hidden) == wanted


def test_a_build_covers_a_uniform_school_in_both_tables(tmp_path):
    frame = simulated_frames([0])[2014]
    frame["school"] = np.repeat(["North", "South", "Hill", "Top"], [500, 440, 40, 20])
    scores = frame.filter(regex=r"^y\d").columns.intersection(frame.tail(1).dropna(axis=1).columns)
    frame.loc[frame.school == "Top", scores] = frame[scores].max().to_numpy()
    frame.loc[frame.school == "Top", scores[0]] = 0
    study = StudyFolder(tmp_path, {2014: frame}, groups=["school"]).build()
    for table in ("level_shares where true", "pupil_score_summaries where statistic like 'level%'"):
        assert set(study.published(f"from {table} and estimate is null").group_value) == {"Top", "Hill"}
