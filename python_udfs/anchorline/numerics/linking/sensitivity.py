"""Each year's mean with one anchor left out of the link."""

from collections.abc import Sequence

import numpy as np

from anchorline.numerics.arrays import Floats, Integers
from anchorline.numerics.linking.inputs import BankedItem
from anchorline.numerics.linking.link import Link
from anchorline.numerics.linking.variants import without_anchor
from anchorline.numerics.matrices import Matrix

# One Newton step can be off by a tenth of the move that it finds, so the largest moves get a full refit.
_LARGEST_ONE_STEP_MOVE = 0.02
_MOST_REFITS = 5


def leave_each_anchor_out(links: Sequence[Link]) -> dict[int, Floats]:
    """{anchor: each cohort's mean when that anchor is a new item in every year}"""
    means = _step_along_chain(links)
    official = [link.population.mean for link in links]
    moves = {anchor: np.abs(own - official).max() for anchor, own in means.items()}
    for anchor in sorted(moves, key=lambda anchor: -moves[anchor])[:_MOST_REFITS]:
        if moves[anchor] > _LARGEST_ONE_STEP_MOVE:
            means[anchor] = np.array([fit.populations[0].mean for fit in without_anchor(links, anchor)])
    return means


def _step_along_chain(links: Sequence[Link]) -> dict[int, Floats]:
    anchors = sorted({link.items[place].number for link in links for place in np.flatnonzero(link.is_held)})
    rows: dict[BankedItem, Integers] = {}
    size = 0
    for item in dict.fromkeys(link.items[place] for link in links for place in np.flatnonzero(link.is_held)):
        rows[item] = size + np.arange(item.values.has_parameter.sum())
        size += len(rows[item])
    whole, columns = all(link.linear.from_held.is_whole for link in links), np.arange(len(anchors))
    moves = Matrix.zeros((size, len(anchors)), whole)  # of the parameters that are ever held
    means = []
    for link in links:
        linear = link.linear
        places, first_rows = (
            np.full(len(linear.row_items), -1),
            np.searchsorted(linear.row_items, range(len(link.items))),
        )
        for item, first in zip(link.items, first_rows, strict=True):
            if item in rows:
                places[first : first + len(rows[item])] = rows[item]
        held_moves = moves[places[linear.held], :]
        if len(linear.held):
            own_columns = np.searchsorted(anchors, [item.number for item in link.items])
            held_moves += _own_steps(link, held_moves, own_columns[link.is_held])
        if len(new := np.setdiff1d(np.flatnonzero(places >= 0), linear.held)):
            moves += (linear.from_held[new, :] @ held_moves).placed(places[new], columns, moves.shape)
        means.append(link.population.mean + (linear.from_held[linear.population_rows[:1], :] @ held_moves).array()[0])
    return dict(zip(anchors, np.transpose(means), strict=True))


def _own_steps(link: Link, held_moves: Matrix, columns: Integers) -> Matrix:
    """In each anchor's column, the Newton step of its own parameters when they alone are let go."""
    linear, held = link.linear, link.fit.items[link.is_held]
    moves_alone = held.free_parameters(np.ones(len(held), bool))[0]
    rows, information = held.parameter_rows.clip(min=0), linear.held_information
    pressures = (linear.information.gradient @ linear.from_held)[rows]
    pressures -= (information @ held_moves).entries(rows, columns[:, None])
    blocks = np.where(moves_alone[:, None] & moves_alone[..., None], information.blocks(rows), np.eye(rows.shape[1]))
    steps = np.linalg.solve(blocks, pressures[..., None])[..., 0][moves_alone]
    places = rows[moves_alone], columns[np.nonzero(moves_alone)[0]]
    return Matrix.of_entries(steps, *places, held_moves.shape, held_moves.is_whole)
