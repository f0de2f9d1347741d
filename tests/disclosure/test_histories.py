"""Random histories of one cohort, judged release by release and then attacked with everything ever shown."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorline.numerics.disclosure.admission import admit
from anchorline.numerics.disclosure.history import History
from anchorline.numerics.disclosure.roster import STRUCK_OUT, People, Roster
from anchorline.numerics.disclosure.rule import counted_members, judge
from support.hierarchies import DESIGNS, isolates_few, random_pupils, today_of


def changed(rng, delivered, pupils):
    """One night's arrivals, recodings or removals."""
    event = rng.choice(["arrive", "arrive", "move", "swap", "merge", "remove"])
    some = delivered.sample(min(len(delivered) // 3, rng.geometric(0.25)), random_state=rng).index
    delivered, column = delivered.copy(), rng.choice(["school", "municipality", "gender"])
    first, second = delivered[column].sample(2, random_state=rng)
    if event == "arrive":
        late = pupils.drop(delivered.index)
        return pd.concat([delivered, late.sample(min(len(late), rng.geometric(0.15)), random_state=rng)])
    if event == "move":
        delivered.loc[some, column] = first
    elif event != "remove":
        delivered[column] = delivered[column].replace({first: second} | ({second: first} if event == "swap" else {}))
    return delivered.drop(some) if event == "remove" else delivered


def release(roster, history, delivered, groupings, minimum):
    keys = pd.util.hash_array(delivered.index.to_numpy())[None]
    zeros = np.zeros(len(delivered), int)
    people, is_out = People(keys, zeros, zeros, zeros + 1.0), zeros == len(roster)
    admission = admit(people, delivered.form.to_numpy(), is_out, roster, minimum)
    is_admitted = ~admission.is_waiting
    admitted = delivered[is_admitted]
    today, _ = today_of(admitted.set_axis(admission.numbers[is_admitted]), groupings)
    is_struck = admission.roster.roles[: len(history.atom_of)] == STRUCK_OUT
    history = History(history.atom_of * ~is_struck, history.sets, history.groupings, history.minimum)
    return admission, admitted, today, judge(history, today, minimum)


@pytest.mark.parametrize("groupings", DESIGNS)
@settings(max_examples=20, derandomize=True, deadline=None)
@given(seed=st.integers(0, 10**6), minimum=st.integers(2, 4))
def test_nothing_ever_shown_isolates_a_few(groupings, seed, minimum):
    rng = np.random.default_rng(seed)
    pupils = random_pupils(rng, schools=7, mean_size=10)
    pupils["form"] = rng.integers(1, 3, len(pupils))
    delivered, roster, history = pupils.sample(frac=0.7, random_state=rng), Roster.empty(), History.empty(minimum)
    shown, forms, given_up, deliveries = [], [], set(), []
    for _ in range(8):
        admission, admitted, today, verdict = release(roster, history, delivered, groupings, minimum)
        is_refused = verdict.is_exposing or (admission.exposed_count and rng.random() < 0.5)
        if not is_refused and len(admitted) >= minimum:
            roster, history = admission.roster, verdict.history
            # Whoever revises accepts that these are shown. One who comes back is a new pupil.
            struck = pupils.index[
                np.isin(pd.util.hash_array(pupils.index.to_numpy()), roster.keys[0, roster.roles == STRUCK_OUT])
            ]
            given_up |= set(struck)
            pupils, deliveries = (
                pupils.drop(struck),
                [each.drop(struck, errors="ignore") for each in [*deliveries, delivered]],
            )

            # Taken out of older sets, they may leave just a few others there too.
            if admission.exposed_count and isolates_few([*shown, set(admitted.index)], minimum, given_up):
                return
            cell_of, group_of = counted_members(today, verdict)
            for group in np.flatnonzero(verdict.is_shown):
                is_counted, is_member = (
                    (group_of[:, cell_of] == group).any(axis=0),
                    today.groups[[group]].toarray()[0] > 0,
                )
                assert is_counted.sum() == verdict.sizes[group] >= minimum
                assert (is_counted == is_member).all() != verdict.has_earlier_members[group]
                assert (is_counted & is_member).sum() >= max(0.9 * is_counted.sum(), 0.5 * is_member.sum())
                shown.append(set(admitted.index[is_counted]))
            forms += [set(own.index) for _, own in admitted.groupby("form")]
            assert not isolates_few(shown, minimum, given_up)
            assert isolates_few(forms, minimum, given_up) <= isolates_few(forms[:2], minimum, given_up)

            again, _, _, same = release(roster, history, delivered, groupings, minimum)
            assert (again.numbers == admission.numbers).all() and not again.exposed_count
            assert (same.set_numbers == verdict.set_numbers).all()
        # A withdrawal leaves the ledger as it is, and an older delivery comes back.
        goes_back = deliveries and (is_refused or rng.random() < 0.15)
        delivered = deliveries[rng.integers(len(deliveries))] if goes_back else changed(rng, delivered, pupils)


def test_the_reader_finds_what_judging_each_release_alone_would_leak():
    leaks = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        pupils, shown = random_pupils(rng, schools=7, mean_size=10), []
        for admitted in (pupils.sample(frac=0.9, random_state=rng), pupils):
            today, _ = today_of(admitted, DESIGNS[0])
            rows = today.groups.toarray()[judge(History.empty(3), today, 3).is_shown]
            shown += [set(admitted.index[row > 0]) for row in rows]
        leaks += isolates_few(shown, 3)
    assert leaks >= 8
