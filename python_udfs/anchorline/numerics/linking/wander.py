"""How much anchors' difficulties differ from year to year."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Wander:
    """The variance of an anchor's difficulty from year to year, estimated from the years so far."""

    excess: float = 0.0  # of the squared standardised displacements over their number
    excess_per_variance: float = 0.0
    displacement_count: float = 0.0
    degrees_of_freedom: float = 0.0

    @property
    def variance(self) -> float:
        return max(self.excess, 0) / self.excess_per_variance if self.excess_per_variance else 0.0

    @property
    def uncertainty(self) -> float:
        """Half the sampling variance of `variance`, which is Satterthwaite's (1946) term for it."""
        if not self.variance:
            return 0.0
        noise = self.displacement_count / self.excess_per_variance
        return self.variance * (self.variance + noise) / self.degrees_of_freedom

    def with_freed(self, displacement: float, noise: float, largest_z: float) -> Wander:
        """Counts a freed anchor too if wandering could explain it, or the variance would lack its own tails."""
        per_wander = 2  # this year's, and that of the year when it was banked
        if displacement**2 > largest_z**2 * (noise + per_wander * self.variance):
            return self
        return Wander(
            self.excess + displacement**2 / noise - 1,
            self.excess_per_variance + per_wander / noise,
            self.displacement_count + 1,
            self.degrees_of_freedom + 1,
        )
