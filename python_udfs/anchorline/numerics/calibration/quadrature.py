"""A grid of abilities that follows the population and is as fine as the test is precise."""

import numpy as np

from anchorline.numerics.arrays import Floats
from anchorline.numerics.calibration.lanes import LANES
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.design.responses import Responses
from anchorline.numerics.item_models.items import Items

_MOST_NODES = 2000


def choose_nodes(responses: Responses, items: Items, population: Population) -> Floats:
    """Nodes no further apart than the narrowest posterior SD, where the trapezoid rule is exact to about 1e-8."""
    information = items.information(population.mean + population.sd * np.linspace(-3, 3, 13))
    largest = max(information[form.typical_tests].sum(axis=1).max() for form in responses.forms)
    spacing = min((largest + population.narrowest**-2) ** -0.5, 1 / max(np.abs(items.slopes).max(), 1e-9))
    lowest, highest = population.span
    # Snapped, so that the grid stands still while a fit takes its last small steps.
    spacing = 2 ** (np.floor(8 * np.log2(max(spacing, (highest - lowest) / _MOST_NODES))) / 8)
    lowest, highest = lowest // spacing, highest // spacing + 1
    # Kernels take whole lanes of nodes.
    spare = -(highest + 1 - lowest) % LANES
    return spacing * np.arange(lowest - spare // 2, highest + 1 + spare - spare // 2)
