import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorline.numerics.disclosure.admission import admit
from anchorline.numerics.disclosure.roster import ABSENT, People, Roster
from support.hierarchies import isolates_few


def delivery(ids, form=1, role=0, occasion=0, weight=1.0):
    return pd.DataFrame({"id": ids, "form": form, "role": role, "occasion": occasion, "weight": weight})


def admissions(*deliveries, minimum=10):
    roster = Roster.empty()
    for parts in deliveries:
        pupils = pd.concat(parts, ignore_index=True)
        keys = pd.util.hash_array(pupils.id.to_numpy())[None]
        today = People(keys, *(pupils[name].to_numpy() for name in ("role", "occasion", "weight")))
        is_out = np.full(len(pupils), not len(roster))
        found = admit(today, pupils.form.to_numpy(), is_out, roster, minimum)
        roster = found.roster
        yield found, pupils


def last(*deliveries):
    found, pupils = list(admissions(*deliveries))[-1]
    return found, pupils.id[found.is_waiting].tolist()


MOST = delivery(range(100))


def test_a_first_release_counts_everyone():
    assert last([MOST, delivery([100], form=2)])[1] == []


@pytest.mark.parametrize(("late", "waiting"), [(1, 1), (9, 9), (10, 0)])
def test_late_pupils_wait_until_they_are_the_minimum(late, waiting):
    assert len(last([MOST], [delivery(range(100, 100 + late)), MOST])[1]) == waiting


def test_each_form_needs_its_own_batch():
    assert last([MOST], [MOST, delivery(range(100, 120)), delivery([200, 201], form=2)])[1] == [200, 201]


def test_an_absent_pupil_who_sits_the_test_late_stays_absent_meanwhile():
    found, waiting = last([MOST, delivery([100], 0, ABSENT)], [MOST, delivery([100])])
    assert waiting == [100] and found.roster.roles[found.numbers[-1]] == ABSENT and found.roster.is_counted.all()


@pytest.mark.parametrize(("left", "exposed"), [(99, 1), (91, 9), (90, 0), (10, 0), (9, 91)])
def test_removing_a_few_or_all_but_a_few_exposes_them(left, exposed):
    assert last([MOST], [MOST[:left]])[0].exposed_count == exposed


def test_pupils_who_come_back_do_not_single_out_those_who_stay_away():
    assert len(last([MOST], [MOST[:70]], [MOST[:97]])[1]) == 7


def test_new_weights_are_counted_unless_all_are_scaled_alike():
    one_more = MOST.assign(weight=[3.6] + [3.0] * 99)
    assert [last([MOST], [later])[0].reweighted_count for later in (MOST.assign(weight=3.0), one_more)] == [0, 1]


def test_new_ids_for_the_same_pupils_are_noticed():
    assert last([MOST], [delivery(range(1000, 1101))])[0].is_replaced
    assert not last([MOST], [delivery(range(1000))])[0].is_replaced


def test_post_tests_that_follow_a_released_pre_test_leave_none_or_the_minimum_unpaired():
    assert [len(last([MOST], [MOST, delivery(range(count), occasion=1)])[1]) for count in (100, 96, 90)] == [0, 6, 0]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6))
def test_no_releases_of_a_pre_post_study_isolate_a_few(seed):
    rng = np.random.default_rng(seed)
    tests = pd.concat([delivery(range(60), occasion=each) for each in (0, 1)], ignore_index=True)
    nights = np.r_[np.zeros(10), rng.choice(7, 50, p=rng.dirichlet([1] * 7)), [9] * 4, np.zeros(6), rng.choice(7, 50)]
    shown = {0: [], 1: []}
    for found, pupils in admissions(*([tests[nights <= night]] for night in range(6)), minimum=4):
        sat = [set(pupils.id[~found.is_waiting & (pupils.occasion == each)]) for each in (0, 1)]
        for occasion, sets in shown.items():
            # The figures of a whole occasion leave out its unpaired pupils while they are few.
            sets += [sat[0] & sat[1], *[sat[occasion]] * (len(sat[occasion] - sat[1 - occasion]) >= 4)]
    assert not isolates_few(shown[0], 4)
    assert not isolates_few(shown[1], 4)
