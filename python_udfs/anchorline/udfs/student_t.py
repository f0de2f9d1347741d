"""Student's t distribution, which DuckDB lacks. Infinite degrees of freedom give the normal."""

import numpy as np
import pyarrow as pa
from scipy import special

from anchorline.numerics.arrays import Floats
from anchorline.udfs.declare import udf


@udf("double", returns="double", vectorised=True)
def t_critical(degrees_of_freedom: pa.ChunkedArray) -> Floats:
    """The half-width of a 95% interval, in standard errors."""
    distinct, positions = np.unique(degrees_of_freedom.to_numpy(), return_inverse=True)
    return special.stdtrit(distinct, 0.975)[positions]


@udf("double", "double", returns="double", vectorised=True)
def t_p_value(t: pa.ChunkedArray, degrees_of_freedom: pa.ChunkedArray) -> Floats:
    """Two-sided."""
    return 2 * special.stdtr(degrees_of_freedom.to_numpy(), -np.abs(t.to_numpy()))
