import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorline.numerics.disclosure import span
from anchorline.numerics.disclosure.groups import Groups
from anchorline.numerics.disclosure.history import History
from anchorline.numerics.disclosure.rule import judge
from anchorline.numerics.disclosure.suppression import accepted_groups
from anchorline.refusal import Refusal
from anchorline.udfs.disclosure import refusing_tangles
from support.hierarchies import DESIGNS, groups_of, hidden_at_first, isolated_cells, random_pupils, today_of


@pytest.mark.parametrize("groupings", DESIGNS)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), minimum=st.integers(2, 5))
def test_nothing_small_can_be_solved_for_and_nothing_is_hidden_needlessly(groupings, seed, minimum):
    groups, _ = groups_of(random_pupils(np.random.default_rng(seed), schools=7, mean_size=7), groupings)
    is_hidden = hidden_at_first(groups, minimum)
    rows = groups.membership.toarray()
    assert isolated_cells(rows[~is_hidden], groups.counts, minimum) is None
    for row in rows[is_hidden]:
        assert isolated_cells(np.vstack([rows[~is_hidden], row]), groups.counts, minimum) is not None


@pytest.mark.parametrize("seed", range(3))
def test_no_hidden_group_of_a_large_hierarchy_is_a_combination_of_published_ones(seed):
    groups, _ = groups_of(random_pupils(np.random.default_rng(seed), schools=150, mean_size=24), DESIGNS[1])
    is_hidden = hidden_at_first(groups, 10)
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
    largest_first = np.argsort(-groups.sizes, kind="stable")
    groups = Groups(groups.membership[largest_first], groups.groupings[largest_first], groups.counts)
    draw = rng.random(len(groups.sizes))
    is_out = np.arange(len(draw)) < rng.integers(1, 10)
    is_forbidden = (draw < 0.03) & (groups.sizes >= 6) & ~is_out
    is_offered = (groups.sizes >= 6) & ~is_out & ~is_forbidden

    plain, is_shown = span.Span(groups.counts.tolist(), 6), is_out.copy()
    for group in np.flatnonzero(is_forbidden):
        plain.forbid(groups.occupied_cells[group])
    for group in np.flatnonzero(is_out):
        plain.add(groups.occupied_cells[group])
    for group in np.flatnonzero(is_offered):
        is_shown[group] = plain.add_if_safe(groups.occupied_cells[group])
    assert (accepted_groups(groups, 6, is_out, is_offered, is_forbidden) == is_shown).all()


def test_a_search_that_is_cut_short_errs_towards_hiding(monkeypatch):
    monkeypatch.setattr(span, "_TRIES", 0)
    for seed in range(20):
        groups, _ = groups_of(random_pupils(np.random.default_rng(seed), schools=7, mean_size=7), DESIGNS[3])
        is_hidden = hidden_at_first(groups, 5)
        assert isolated_cells(groups.membership.toarray()[~is_hidden], groups.counts, 5) is None


def test_groupings_that_are_too_much_work_are_refused_by_name(monkeypatch):
    monkeypatch.setattr(span, "_WORK", 0)
    groups, _ = groups_of(random_pupils(np.random.default_rng(0), schools=7, mean_size=7), DESIGNS[3])
    types = pa.chunked_array([["all", "school", "gender"]])
    with pytest.raises(Refusal, match=r"groupings 'school', 'gender'.*Drop"), refusing_tangles(types):
        hidden_at_first(groups, 5)


def shown(*releases, minimum=10):
    """{group: its count in the last release, or None}, from each release's {school: size, or pupils' numbers}.

    A school's first letter is its municipality. Only the last release has that `minimum`.
    """
    history = History.empty(10)
    for number, schools in enumerate(releases, start=1):
        members = {name: pupils_of(name, own) if isinstance(own, int) else own for name, own in schools.items()}
        pupils = pd.DataFrame({"school": {pupil: name for name, own in members.items() for pupil in own}})
        today, names = today_of(pupils.assign(municipality=pupils.school.str[0]), [["municipality"], ["school"]])
        verdict = judge(history, today, minimum if number == len(releases) else 10)
        history = verdict.history
    return dict(zip(names, np.where(verdict.is_shown, verdict.sizes, None), strict=True))


def pupils_of(school, count):
    first = 1000 * (4 * "ABC".index(school[0]) + int(school[1]))
    return list(range(first, first + count))


def hidden(*releases, **options):
    return {name for name, size in shown(*releases, **options).items() if size is None}


def test_the_smallest_neighbour_covers_a_small_school():
    assert hidden({"A1": 90, "A2": 40, "A3": 4, "B1": 20}) == {"A2", "A3"}


def test_small_schools_cover_each_other_only_if_together_they_reach_the_minimum():
    assert hidden({"A1": 90, "A2": 40, "A3": 4, "A4": 6}) == {"A3", "A4"}
    assert hidden({"A1": 90, "A2": 40, "A3": 4, "A4": 5}) == {"A2", "A3", "A4"}


def test_a_hidden_municipality_cannot_be_summed_from_its_schools():
    assert hidden({"A1": 90, "B1": 20, "B2": 15, "C1": 4}) == {"B", "B2", "C", "C1"}


@pytest.mark.parametrize("grown", [14, 200])
def test_a_cover_stays_hidden_when_the_small_school_grows(grown):
    later = {"A1": 90, "A2": 40, "A3": grown}
    assert hidden({"A1": 90, "A2": 40, "A3": 4}, later) == {"A2", "A3"}


def test_groups_hidden_in_a_first_trickle_of_files_appear_when_the_rest_arrives():
    assert hidden({"A1": 6, "A2": 8}, {"A1": 600, "A2": 800}) == set()


def test_a_changed_minimum_is_applied_to_a_released_year():
    sizes = {"A1": 90, "A2": 40, "A3": 12, "A4": 6}
    assert hidden(sizes, sizes, minimum=5) == set()
    assert hidden(sizes, sizes, minimum=20) == {"A2", "A3", "A4"}


SCHOOLS = {"A1": 90, "A2": 40, "A3": 30, "B1": 50, "B2": 20, "C1": 60}
FIRST = shown(SCHOOLS)


def test_late_pupils_count_wherever_they_are_many():
    later = SCHOOLS | {"A1": 96, "A2": 46, "B1": 70}
    assert shown(SCHOOLS, later) == FIRST | {"all": 322, "A": 172, "B": 90, "B1": 70}


def test_late_pupils_add_up_until_they_reach_the_minimum():
    nights = [SCHOOLS | {"A2": size, "C1": 40 + size + 10 * n} for n, size in enumerate((44, 49, 50))]
    assert [shown(SCHOOLS, *nights[:count])["A2"] for count in (1, 2, 3)] == [40, 40, 50]


def test_a_school_waits_while_its_municipality_less_it_would_be_one_pupil():
    later = SCHOOLS | {"A1": 120, "A2": 41, "B1": 70}
    second = shown(SCHOOLS, later)
    assert second == FIRST | {"all": 341, "A": 191, "B": 90, "B1": 70} == shown(SCHOOLS, later, later)


def test_every_release_is_remembered_and_not_just_the_last():
    merged = {"A1": pupils_of("A1", 90) + pupils_of("A3", 4), "A2": 40}
    assert hidden(
        {"A1": 90, "A2": 40, "A3": 4}, {"A1": pupils_of("A1", 90) + pupils_of("A2", 40) + pupils_of("A3", 4)}, merged
    ) == {"A2"}


def test_swapped_labels_are_put_right_even_when_one_pupil_stays_behind():
    first, second = pupils_of("A1", 90), pupils_of("A2", 40)
    assert shown({"A1": first, "A2": second}, {"A1": second, "A2": first})["A1"] == 40
    assert shown({"A1": first, "A2": second}, {"A1": second + first[:1], "A2": first[1:]})["A1"] == 40


def test_a_released_set_does_not_stand_for_a_group_that_it_hardly_is():
    first, second = pupils_of("A1", 20), pupils_of("A2", 40)
    assert hidden({"A1": first, "A2": second}, {"A1": first[5:], "A2": second + first[:5]}) == {"A1"}


def test_a_school_that_loses_a_few_of_many_removed_pupils_is_hidden():
    assert hidden(SCHOOLS, SCHOOLS | {"A1": 60, "B1": 47, "B2": 12}) == {"B1", "B2"}
