"""Random cohorts with nested and crossing groupings, and a reader who tries to work out what is hidden."""

import itertools

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from anchorline.numerics.disclosure.groups import Groups, Released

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


def groups_of(pupils, groupings):
    """The groups of a frame of pupils, and their names. A grouping is a list of columns."""
    cells = pupils.groupby(sorted({column for columns in groupings for column in columns})).size().reset_index(name="n")
    names, numbers, members = ["all"], [0], [np.arange(len(cells))]
    for number, columns in enumerate(groupings, start=1):
        for value, rows in cells.groupby(columns).indices.items():
            names.append(value if isinstance(value, str) else (*columns, value))
            numbers.append(number)
            members.append(rows)
    starts = np.cumsum([0, *map(len, members)])
    membership = sparse.csr_array((np.ones(starts[-1], int), np.concatenate(members), starts))
    return Groups(membership, np.array(numbers), cells.n.to_numpy()), names


def nothing_released(groups):
    return Released(np.full(len(groups.sizes), np.nan), np.zeros(len(groups.sizes), bool), 0)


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
