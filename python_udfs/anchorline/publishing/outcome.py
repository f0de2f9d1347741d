"""What a command did to the releases."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Outcome:
    outcome: Literal["published", "unchanged", "drafted", "held", "embargoed", "withdrawn", "cancelled"]
    release_id: str
    message: str
