"""Random cohorts with nested and crossing groupings, and a reader who tries to work out what is hidden."""

import itertools

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from anchorline.numerics.disclosure.groups import Groups
from anchorline.numerics.disclosure.history import History, Today
from anchorline.numerics.disclosure.rule import WHOLE, judge

NESTED = [["school"], ["municipality"], ["county"]]
DESIGNS = [
    NESTED,
    [*NESTED, ["gender"], ["gender", "municipality"]],
    [["municipality"], ["district"], ["gender"]],
    [["school"], ["gender"], ["language"], ["gender", "county"], ["language", "gender"]],
]


def random_pupils(rng, schools, mean_size):
    """Schools in municipalities in counties; districts that nearly follow the municipalities; two traits."""
    school = np.repeat(np.arange(schools), 1 + rng.geometric(1 / mean_size, schools))
    municipality = rng.integers(0, 1 + schools // 3, schools)[school]
    moved = rng.random(len(school)) < 0.03
    columns = {
        "school": school,
        "municipality": municipality,
        "county": municipality % 2,
        "district": np.where(moved, 0, municipality),
        "gender": rng.integers(0, 2, len(school)),
        "language": rng.random(len(school)) < 0.15,
    }
    return pd.DataFrame(columns)


def groups_of(pupils, groupings, cells_by=()):
    """The groups of a frame of pupils, and their names. A grouping is a list of columns."""
    cells_by = [*cells_by, *sorted({column for columns in groupings for column in columns})]
    cells = pupils.groupby(cells_by).size().reset_index(name="n")
    names, numbers, members = ["all"], [0], [np.arange(len(cells))]
    for number, columns in enumerate(groupings, start=1):
        for value, rows in cells.groupby(columns).indices.items():
            names.append(value if isinstance(value, str) else (*columns, value))
            numbers.append(number)
            members.append(rows)
    starts = np.cumsum([0, *map(len, members)])
    membership = sparse.csr_array((np.ones(starts[-1], int), np.concatenate(members), starts))
    return Groups(membership, np.array(numbers), cells.n.to_numpy()), names


def today_of(pupils, groupings):
    """As `judge` takes them, with each pupil a cell and the frame's index as their numbers. And the groups' names."""
    groups, names = groups_of(pupils.assign(pupil=np.arange(len(pupils))), groupings, cells_by=["pupil"])
    kinds = np.array([WHOLE, *(" | ".join(columns) for columns in groupings)])[groups.groupings]
    return Today(pupils.index.to_numpy(), np.arange(len(pupils)), groups.membership, kinds), names


def hidden_at_first(groups, minimum):
    """Which groups a cohort's first release hides."""
    cell_of = np.repeat(np.arange(len(groups.counts)), groups.counts)
    kinds = np.where(groups.groupings == 0, WHOLE, groups.groupings.astype(str))
    today = Today(np.arange(len(cell_of)), cell_of, groups.membership, kinds)
    return ~judge(History.empty(minimum), today, minimum).is_shown


def isolates_few(sets, minimum, ignored=()):
    """Whether some sum or difference of these sets of pupils leaves fewer than the minimum."""
    pupils = sorted(set().union(*sets) - set(ignored))
    rows = np.array([[pupil in each for pupil in pupils] for each in set(map(frozenset, sets))], float)
    alike, counts = np.unique(rows, axis=1, return_counts=True)
    return isolated_cells(alike, counts, minimum) is not None


def isolated_cells(published, counts, minimum):
    """Some cells with fewer pupils than the minimum that a combination of the published rows isolates, or None.

    Tries every such set of cells, and shares nothing with the product's search.
    """
    small = np.flatnonzero(counts < minimum)
    unknown = linalg.null_space(published) if len(published) else np.eye(len(counts))
    for size in range(1, minimum):
        sets = [cells for cells in itertools.combinations(small, size) if counts[list(cells)].sum() < minimum]
        if not sets:
            return None
        rows = unknown[np.array(sets)]
        is_isolated = np.linalg.eigvalsh(rows @ rows.transpose(0, 2, 1))[:, 0] < 1e-9
        if is_isolated.any():
            return sets[is_isolated.argmax()]
    return None
