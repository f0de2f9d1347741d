"""Reads a cohort's sampling design."""

from typing import Any

import numpy as np
import pyarrow as pa

from anchorline.numerics.arrays import Integers
from anchorline.numerics.design.responses import Responses
from anchorline.numerics.design.sampling import Sampling
from anchorline.udfs.declare import rows, udf
from anchorline.udfs.store import stored

_FIELDS = "clusters integer[], replicate_weights double[], replicate_factor double"
DESIGN = stored("design", rows(_FIELDS))  # one row


@udf(DESIGN, returns=rows(_FIELDS))
def sampling_design(design: pa.Table) -> pa.Table:
    return design


def read_clusters(design: pa.Table) -> Integers | None:
    return _values(design["clusters"][0]).astype(np.int64) if design["clusters"][0].is_valid else None


def read_sampling(design: pa.Table, forms: pa.Table, responses: Responses) -> Sampling:
    weights = responses.weights
    if design["replicate_weights"][0].is_valid:
        replicates = _values(design["replicate_weights"][0]).reshape(len(weights), -1)
        is_weighted = forms["weights"][0].is_valid
        full = np.concatenate([_values(cell) for cell in forms["weights"]])[:, None] if is_weighted else 1
        return Sampling.of_replicates(weights, replicates / full, design["replicate_factor"][0].as_py())
    if (clusters := read_clusters(design)) is not None:
        return Sampling.of_clusters(weights, clusters)
    return Sampling.of_pupils(weights)


def _values(cell: pa.ListScalar) -> Any:
    return cell.values.to_numpy()
