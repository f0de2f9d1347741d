import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorline.numerics.disclosure import span
from anchorline.numerics.disclosure.groups import Released
from anchorline.numerics.disclosure.keeping import kept_groups
from anchorline.numerics.disclosure.suppression import hidden_groups
from anchorline.refusal import Refusal
from anchorline.udfs.disclosure import protect_groups
from support.hierarchies import DESIGNS, groups_of, isolated_cells, nothing_released, random_pupils


@pytest.mark.parametrize("groupings", DESIGNS)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), minimum=st.integers(2, 5))
def test_nothing_small_can_be_solved_for_and_nothing_is_hidden_needlessly(groupings, seed, minimum):
    groups, _ = groups_of(random_pupils(np.random.default_rng(seed), schools=7, mean_size=7), groupings)
    is_hidden = hidden_groups(groups, minimum, nothing_released(groups))
    rows = groups.membership.toarray()
    assert isolated_cells(rows[~is_hidden], groups.counts, minimum) is None
    for row in rows[is_hidden]:
        assert isolated_cells(np.vstack([rows[~is_hidden], row]), groups.counts, minimum) is not None


@pytest.mark.parametrize("seed", range(3))
def test_no_hidden_group_of_a_large_hierarchy_is_a_combination_of_published_ones(seed):
    groups, _ = groups_of(random_pupils(np.random.default_rng(seed), schools=150, mean_size=24), DESIGNS[1])
    is_hidden = hidden_groups(groups, 10, nothing_released(groups))
    rows = groups.membership.toarray()
    combinations = np.linalg.lstsq(rows[~is_hidden].T, rows[is_hidden].T)[0]
    assert (is_hidden & (groups.sizes >= 10)).any()
    assert np.abs(rows[~is_hidden].T @ combinations - rows[is_hidden].T).max(axis=0).min() > 1e-6


@pytest.mark.parametrize("groupings", DESIGNS)
@settings(max_examples=15, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6))
def test_the_shortcuts_agree_with_offering_every_group_in_turn(groupings, seed):
    rng = np.random.default_rng(seed)
    groups, _ = groups_of(random_pupils(rng, schools=40, mean_size=15), groupings)
    was_hidden = (rng.random(len(groups.sizes)) < 0.03) & (groups.sizes < groups.sizes[0])
    released = Released(np.r_[groups.sizes[0], np.full(len(was_hidden) - 1, np.nan)], was_hidden, 6)

    plain = span.Span(groups.counts.tolist(), 6)
    for group in np.flatnonzero(was_hidden & (groups.sizes >= 6)):
        plain.forbid(groups.occupied_cells[group])
    is_hidden = was_hidden | (groups.sizes < 6)
    for group in np.argsort(-groups.sizes, kind="stable"):
        is_hidden[group] = is_hidden[group] or not plain.add_if_safe(groups.occupied_cells[group])
    assert (hidden_groups(groups, 6, released) == is_hidden).all()


def test_a_search_that_is_cut_short_errs_towards_hiding(monkeypatch):
    monkeypatch.setattr(span, "_TRIES", 0)
    for seed in range(20):
        groups, _ = groups_of(random_pupils(np.random.default_rng(seed), schools=7, mean_size=7), DESIGNS[3])
        is_hidden = hidden_groups(groups, 5, nothing_released(groups))
        assert isolated_cells(groups.membership.toarray()[~is_hidden], groups.counts, 5) is None


def test_groupings_that_are_too_much_work_are_refused_by_name(monkeypatch):
    monkeypatch.setattr(span, "_WORK", 0)
    groups, names = groups_of(random_pupils(np.random.default_rng(0), schools=7, mean_size=7), DESIGNS[3])
    nothing = pa.nulls(len(names), pa.int32())
    table = {
        "group_type": [f"type {number}" for number in groups.groupings],
        "cell_ids": groups.occupied_cells,
        **dict.fromkeys(["was_listed", "was_kept"], np.zeros(len(names), bool)),
        **dict.fromkeys(["pupil_count", "exempt", "absent"], nothing),
    }
    with pytest.raises(Refusal, match=r"'type 1', 'type 2'.*Drop"):
        protect_groups(pa.table({"pupil_count": groups.counts}), pa.table(table), 5, None)


def release(sizes, last=None, minimum=10):
    """{group: the size shown, or None}. A school's first letter is its municipality."""
    pupils = pd.DataFrame({"school": np.repeat(list(sizes), list(sizes.values()))})
    pupils["municipality"] = pupils.school.str[0]
    groups, names = groups_of(pupils, [["municipality"], ["school"]])
    last = last or {}
    was_hidden = np.array([name in last and last[name] is None for name in names])
    released = Released(np.array([last.get(name) for name in names], float), was_hidden, 10)
    is_hidden = hidden_groups(groups, minimum, released)
    is_kept = kept_groups(groups, minimum, released, is_hidden)
    shown = np.where(is_hidden, None, np.where(is_kept, released.sizes, groups.sizes))
    return dict(zip(names, shown, strict=True))


def hidden(*arguments, **options):
    return {name for name, size in release(*arguments, **options).items() if size is None}


def test_the_smallest_neighbour_covers_a_small_school():
    assert hidden({"A1": 90, "A2": 40, "A3": 4, "B1": 20}) == {"A2", "A3"}


def test_small_schools_cover_each_other_only_if_together_they_reach_the_minimum():
    assert hidden({"A1": 90, "A2": 40, "A3": 4, "A4": 6}) == {"A3", "A4"}
    assert hidden({"A1": 90, "A2": 40, "A3": 4, "A4": 5}) == {"A2", "A3", "A4"}


def test_a_hidden_municipality_cannot_be_summed_from_its_schools():
    assert hidden({"A1": 90, "B1": 20, "B2": 15, "C1": 4}) == {"B", "B2", "C", "C1"}


@pytest.mark.parametrize("grown", [12, 200])
def test_a_cover_stays_hidden_when_the_small_school_grows(grown):
    first = release({"A1": 90, "A2": 40, "A3": 4})
    assert hidden({"A1": 90, "A2": 40, "A3": grown}, first) == {"A2", "A3"}


def test_groups_hidden_in_a_first_trickle_of_files_appear_when_the_rest_arrives():
    first = release({"A1": 6, "A2": 8})
    assert hidden({"A1": 600, "A2": 800}, first) == set()


def test_a_changed_minimum_is_applied_to_a_released_year():
    sizes = {"A1": 90, "A2": 40, "A3": 12, "A4": 6}
    first = release(sizes)
    assert hidden(sizes, first, minimum=5) == set()
    assert hidden(sizes, first, minimum=20) == {"A2", "A3", "A4"}


SCHOOLS = {"A1": 90, "A2": 40, "A3": 30, "B1": 50, "B2": 20, "C1": 60}


def test_one_late_pupil_changes_the_whole_cohort_only():
    first = release(SCHOOLS)
    assert release(SCHOOLS | {"A2": 41}, first) == first | {"all": 291}


def test_late_pupils_add_up_until_they_reach_the_minimum():
    shown = release(SCHOOLS)
    for size in (44, 49, 50):
        shown = release(SCHOOLS | {"A2": size}, shown)
        assert shown["A2"] == (50 if size == 50 else 40)


def test_a_municipality_waits_while_subtracting_its_updated_school_would_show_one_pupil():
    first = release(SCHOOLS)
    later = SCHOOLS | {"A1": 120, "A2": 41, "B1": 70}
    second = release(later, first)
    assert second == first | {"all": 341, "A1": 120, "B1": 70, "B": 90}
    assert release(later, second) == second


def test_of_two_groups_neither_updates_when_one_changed_a_little():
    first = release({"A1": 90, "B1": 50})
    assert release({"A1": 190, "B1": 52}, first) == first | {"all": 242}
