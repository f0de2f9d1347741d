"""A form on its own, so that a booklet does not pay for its cohort's other items."""

from dataclasses import replace

import numpy as np

from anchorline.numerics.arrays import Floats
from anchorline.numerics.calibration.likelihood import likelihoods
from anchorline.numerics.design.responses import Form, Responses
from anchorline.numerics.item_models.items import Items


def with_own_items(form: Form, items: Items) -> tuple[Form, Items]:
    return replace(form, items=np.arange(len(form.items))), items[form.items]


def form_likelihoods(form: Form, items: Items, nodes: Floats) -> Floats:
    """(pupils, nodes), each row scaled to sum to 1."""
    form, items = with_own_items(form, items)
    return likelihoods(Responses((form,)), items, nodes)
