"""A grid of abilities that follows the population and is as fine as the test is precise."""

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Floats
from anchorline.numerics.items import Items
from anchorline.numerics.responses import Responses

_REACH = 6.5  # population SDs either side of the mean
_MOST_NODES = 2000


@dataclass(frozen=True)
class Population:
    """A normal distribution of theta."""

    mean: float = 0.0
    sd: float = 1.0

    def masses(self, nodes: Floats) -> Floats:
        """Quadrature weights on evenly spaced nodes."""
        z = (nodes - self.mean) / self.sd
        return np.exp(-z * z / 2) * ((nodes[1] - nodes[0]) / (self.sd * np.sqrt(2 * np.pi)))


def choose_nodes(responses: Responses, items: Items, population: Population) -> Floats:
    """Nodes no further apart than the narrowest posterior SD, where the trapezoid rule is exact to about 1e-8."""
    information = items.information(population.mean + population.sd * np.linspace(-3, 3, 13))
    largest = max(information[form.items].sum(axis=0).max() for form in responses.forms)
    spacing = min((largest + population.sd**-2) ** -0.5, 1 / max(np.abs(items.slopes).max(), 1e-9))
    half_count = min(np.ceil(_REACH * population.sd / spacing), _MOST_NODES // 2)
    return population.mean + _REACH * population.sd * np.arange(-half_count, half_count + 1) / half_count
