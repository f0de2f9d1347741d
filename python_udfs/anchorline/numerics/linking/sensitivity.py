"""Each year's mean with one anchor left out of the link."""

from collections.abc import Sequence

import numpy as np

from anchorline.numerics.arrays import Floats
from anchorline.numerics.linking.inputs import BankedItem
from anchorline.numerics.linking.link import Link
from anchorline.numerics.linking.variants import without_anchor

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
    columns = {anchor: column for column, anchor in enumerate(anchors)}
    moves: dict[BankedItem, Floats] = {}  # (the item's parameters, anchors)
    means = []
    for link in links:
        linear = link.linear
        held_items = linear.row_items[linear.held]
        held_moves = np.zeros((len(linear.held), len(anchors)))
        for place in np.flatnonzero(link.is_held):
            held_moves[held_items == place] = moves.get(link.items[place], 0)

        information = linear.held_information
        pressures = (linear.information.gradient @ linear.from_held)[:, None] - information @ held_moves
        for place in np.flatnonzero(link.is_held):
            rows, column = np.flatnonzero(held_items == place), columns[link.items[place].number]
            held_moves[rows, column] += np.linalg.solve(information[np.ix_(rows, rows)], pressures[rows, column])

        all_moves = linear.from_held @ held_moves
        moves |= {
            link.items[place]: all_moves[:-2][linear.row_items == place] for place in np.flatnonzero(~link.is_held)
        }
        means.append(link.population.mean + all_moves[-2])
    return dict(zip(anchors, np.transpose(means), strict=True))
