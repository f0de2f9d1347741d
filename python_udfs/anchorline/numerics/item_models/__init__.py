"""The item models. Each supplies probabilities, derivatives and its published parameters; `Items` asks for them."""

from collections.abc import Sequence

from anchorline.numerics.item_models.base import ItemModel
from anchorline.numerics.item_models.graded import Graded
from anchorline.numerics.item_models.guessing import Guessing
from anchorline.numerics.item_models.partial_credit import PartialCredit, Rasch

MODELS: tuple[ItemModel, ...] = (PartialCredit(), Graded(), Guessing(), Rasch())
PARTIAL_CREDIT, GRADED, GUESSING, RASCH = MODELS
BY_NAME = {name: model for model in MODELS for name in model.names}


def model_for(scores: Sequence[int], item_model: str, polytomous_model: str) -> ItemModel:
    """What the two settings mean for an item that uses these scores."""
    return BY_NAME[item_model if item_model == "rasch" or scores[-1] == 1 else polytomous_model]
