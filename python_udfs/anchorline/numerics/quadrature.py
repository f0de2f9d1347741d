"""A grid of abilities that follows the population and is as fine as the test is precise."""

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Floats
from anchorline.numerics.items import Items
from anchorline.numerics.responses import Responses

REACH_IN_SDS = 6.5  # population SDs either side of the mean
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

    def log_derivatives(self, nodes: Floats) -> Floats:
        """(2, nodes): d log density / d (mean, sd)"""
        z = (nodes - self.mean) / self.sd
        return np.array([z, z * z - 1]) / self.sd


def choose_nodes(responses: Responses, items: Items, population: Population) -> Floats:
    """Nodes no further apart than the narrowest posterior SD, where the trapezoid rule is exact to about 1e-8."""
    information = items.information(population.mean + population.sd * np.linspace(-3, 3, 13))
    largest = max(information[form.items].sum(axis=0).max() for form in responses.forms)
    spacing = min((largest + population.sd**-2) ** -0.5, 1 / max(np.abs(items.slopes).max(), 1e-9))
    reach = REACH_IN_SDS * population.sd
    # Snapped, so that the grid stands still while a fit takes its last small steps.
    spacing = 2 ** (np.floor(8 * np.log2(max(spacing, 2 * reach / _MOST_NODES))) / 8)
    lowest, highest = (population.mean - reach) // spacing, (population.mean + reach) // spacing + 1
    # A count that fills whole vector registers is quicker than a slightly smaller one.
    spare = -(highest + 1 - lowest) % 8
    return spacing * np.arange(lowest - spare // 2, highest + 1 + spare - spare // 2)
