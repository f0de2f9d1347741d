import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorline.numerics.disclosure.history import History
from anchorline.numerics.disclosure.levels import hidden_levels, places_nearly_everyone, would_uncover
from anchorline.numerics.disclosure.rule import judge
from support.hierarchies import DESIGNS, NESTED, groups_of, hidden_at_first, random_pupils, today_of
from support.studies import StudyFolder, simulated_frames


def hide(groups, high_counts, is_suppressed=False, stays_hidden=False):
    """There are two levels, and `high_counts` are each cell's pupils in the higher."""
    high = groups.membership @ high_counts / groups.sizes
    shares = np.c_[1 - high, high]
    is_uniform = places_nearly_everyone(shares.max(axis=1), groups.sizes, 10)
    flags = (np.broadcast_to(flag, len(high)) for flag in (is_suppressed, stays_hidden))
    return hidden_levels(groups, shares, is_uniform, *flags, 10), is_uniform


def random_case(seed, groupings, rate):
    rng = np.random.default_rng(seed)
    groups, _ = groups_of(random_pupils(rng, schools=25, mean_size=25), groupings)
    return groups, rng.binomial(groups.counts, rate), hidden_at_first(groups, 10)


@pytest.mark.parametrize("groupings", DESIGNS)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), rate=st.sampled_from([0.05, 0.12, 0.25]))
def test_uniform_shares_cannot_be_solved_for_and_the_next_release_hides_the_same(groupings, seed, rate):
    groups, high_counts, is_suppressed = random_case(seed, groupings, rate)
    is_hidden, is_uniform = hide(groups, high_counts, is_suppressed)
    assert not is_hidden[0] and is_hidden[is_uniform | is_suppressed].all()
    assert (hide(groups, high_counts, is_suppressed, stays_hidden=is_hidden)[0] == is_hidden).all()
    rows = groups.membership.toarray()
    shown, wanted = rows[~is_hidden].T, rows[is_uniform].T
    assert (np.abs(shown @ np.linalg.lstsq(shown, wanted)[0] - wanted).max(axis=0) > 1e-6).all()


@settings(max_examples=50, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), rate=st.sampled_from([0.05, 0.12, 0.25]))
def test_no_group_less_the_shown_groups_inside_it_is_uniform(seed, rate):
    groups, high_counts, is_suppressed = random_case(seed, NESTED, rate)
    shown = groups.membership.toarray()[~hide(groups, high_counts, is_suppressed)[0]] > 0
    for outer in shown:
        remainder = outer & ~shown[(shown <= outer).all(axis=1) & (shown != outer).any(axis=1)].any(axis=0)
        high = high_counts @ remainder
        assert high >= 10 or high > 0.1 * (groups.counts @ remainder) or not remainder.any()


@pytest.mark.parametrize(
    ("high", "suppressed", "wanted"),
    [
        ({}, [], set()),
        ({"a1": 0}, [], {"a1", "a2"}),
        ({"a1": 0, "a2": 1}, [], {"a1", "a2", "a3"}),
        # Together these have the minimum outside the level.
        ({"b1": 5, "b2": 5}, [], {"b1", "b2"}),
        ({"c1": 0}, [], {"c", "c1", "a", "a1"}),
        ({"a1": 0, "a2": 0}, ["a1", "a2"], {"a1", "a2", "a3"}),
    ],
)
def test_the_smallest_cover_is_taken(high, suppressed, wanted):
    """A school's first letter is its town. Half of a school are in the higher level, unless `high` says."""
    sizes = {"a1": 15, "a2": 20, "a3": 60, "b1": 70, "b2": 80, "c1": 12}
    pupils = pd.DataFrame({"school": np.repeat(list(sizes), list(sizes.values()))})
    groups, names = groups_of(pupils.assign(town=pupils.school.str[0]), [["school"], ["town"]])
    high_counts = np.array([high.get(school, size // 2) for school, size in sizes.items()])
    assert set(np.array(names)[hide(groups, high_counts, np.isin(names, suppressed))[0]]) == wanted


@settings(max_examples=60, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6))
def test_shares_that_were_hidden_cannot_be_solved_for_from_all_releases(seed):
    rng = np.random.default_rng(seed)
    pupils = random_pupils(rng, schools=12, mean_size=30)
    is_high = rng.random(len(pupils)) < rng.choice([0.02, 0.4], 12, p=[0.3, 0.7])[pupils.school]
    night = rng.integers(0, 4, 12)[pupils.school] * (rng.random(len(pupils)) < 0.5)
    is_high |= (night > 0) & (rng.random(len(pupils)) < 0.5)
    history, were_hidden, shown, uniform = History.empty(10), np.zeros(0, int), [], []
    for last in range(4):
        today, _ = today_of(pupils[night <= last], NESTED)
        verdict, earlier_count = judge(history, today, 10, may_fall_back=False), len(history.groupings)
        history, sets = verdict.history, verdict.set_numbers[verdict.is_shown]
        groups, _ = groups_of(pupils[night <= last].reset_index(), NESTED, cells_by=["index"])
        high = is_high[night <= last].astype(int)
        uncovers, is_uniform = np.zeros(len(groups.sizes), bool), hide(groups, high)[1]
        uncovers[verdict.is_shown] = would_uncover(
            history, earlier_count, were_hidden, sets, is_uniform[verdict.is_shown], 10
        )
        is_hidden = hide(groups, high, ~verdict.is_shown, uncovers)[0]
        were_hidden = np.union1d(were_hidden, verdict.set_numbers[is_hidden & verdict.is_shown])
        rows = np.zeros((len(groups.sizes), len(pupils)))
        rows[:, night <= last] = groups.membership.toarray()
        shown += list(rows[~is_hidden])
        uniform += list(rows[is_uniform & verdict.is_shown])
    if shown and uniform:
        shown, wanted = np.array(shown).T, np.array(uniform).T
        assert (np.abs(shown @ np.linalg.lstsq(shown, wanted)[0] - wanted).max(axis=0) > 1e-6).all()


def test_a_build_covers_a_uniform_school_in_both_tables(tmp_path):
    frame = simulated_frames([0])[2014]
    frame["school"] = np.repeat(["North", "South", "Hill", "Top"], [500, 440, 40, 20])
    scores = frame.filter(regex=r"^y\d").columns.intersection(frame.tail(1).dropna(axis=1).columns)
    frame.loc[frame.school == "Top", scores] = frame[scores].max().to_numpy()
    frame.loc[frame.school == "Top", scores[0]] = 0
    study = StudyFolder(tmp_path, {2014: frame}, groups=["school"]).build()
    for table in ("level_shares where true", "pupil_score_summaries where statistic like 'level%'"):
        assert set(study.published(f"from {table} and estimate is null").group_value) == {"Top", "Hill"}
