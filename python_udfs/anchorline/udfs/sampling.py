"""Reads a cohort's sampling design."""

from typing import Any

import numpy as np
import pyarrow as pa

from anchorline.numerics.design.responses import Responses
from anchorline.numerics.design.sampling import Sampling
from anchorline.udfs.declare import rows

# Lists in a table stay in Arrow, where a bare list would become a Python list. So the design is a table of one row.
DESIGN = rows("clusters integer[], replicate_weights double[], replicate_factor double")


def read_sampling(design: pa.Table, forms: pa.Table, responses: Responses) -> Sampling:
    weights = responses.weights
    if len(design) and design["replicate_weights"][0].is_valid:
        replicates = _values(design["replicate_weights"][0]).reshape(len(weights), -1)
        is_weighted = forms["weights"][0].is_valid
        full = np.concatenate([_values(cell) for cell in forms["weights"]])[:, None] if is_weighted else 1
        return Sampling.of_replicates(weights, replicates / full, design["replicate_factor"][0].as_py())
    if len(design) and design["clusters"][0].is_valid:
        return Sampling.of_clusters(weights, _values(design["clusters"][0]).astype(np.int64))
    return Sampling.of_pupils(weights)


def _values(cell: pa.ListScalar) -> Any:
    return cell.values.to_numpy()
