"""What a chain of calibrations starts from. Items are numbered across all of its cohorts."""

from dataclasses import dataclass, field

from anchorline.numerics.design.responses import Responses
from anchorline.numerics.design.sampling import Sampling
from anchorline.numerics.item_models.items import Items

# The fields of `Rules` that are settings of the same names.
MODEL_SETTINGS = ("item_model", "polytomous_model", "population", "form_assignment", "drift")


@dataclass(frozen=True)
class Cohort:
    year: int
    responses: Responses
    sampling: Sampling
    lineage: tuple[str, ...] = ()  # the grades from the one that sets the scale, which is left out, to its own


@dataclass(frozen=True)
class Rules:
    item_model: str = "auto"
    polytomous_model: str = "gpcm"
    population: str = "auto"
    form_assignment: str = "auto"
    drift: str = "free"
    fewest_responses: int = 20
    fewest_pupils: int = 2  # of a cohort whose figures are published
    always_kept: frozenset[int] = frozenset()
    never_used: frozenset[int] = frozenset()
    never_linked: frozenset[int] = frozenset()
    new_from: dict[int, int] = field(default_factory=dict)  # the year in which an anchor becomes a new item
    testlets: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class BankedItem:
    """One calibration of an item. A freed anchor has several, told apart by identity."""

    number: int
    first_year: int | None
    values: Items  # of length 1
    is_imported: bool = False
