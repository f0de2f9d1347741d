"""What a chain of calibrations starts from. Items are numbered across all of its cohorts."""

from dataclasses import dataclass, field

from anchorline.numerics.items import Items
from anchorline.numerics.responses import Responses
from anchorline.numerics.sampling import Sampling


@dataclass(frozen=True)
class Cohort:
    year: int
    responses: Responses
    sampling: Sampling
    is_guest: bool = False  # measured on another grade's bank, to which it adds nothing


@dataclass(frozen=True)
class Rules:
    is_graded: bool = False
    frees_drift: bool = True
    fewest_responses: int = 20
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
