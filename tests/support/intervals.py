"""The official figures' intervals, straight from the numerics: a plain twin of the SQL that combines their errors."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from anchorline.numerics.design.grouping import Grouping
from anchorline.numerics.distributions.groups import CohortDistributions


@dataclass(frozen=True)
class Interval:
    estimate: float
    parts: list  # (variance, degrees of freedom)

    @property
    def standard_error(self):
        return np.sqrt(sum(variance for variance, _ in self.parts))

    @property
    def margin(self):
        df = self.standard_error**4 / sum(variance**2 / df for variance, df in self.parts)
        return stdtrit(df, 0.975) * self.standard_error

    def covers(self, truth):
        return abs(self.estimate - truth) <= self.margin


class Figures:
    """One grouping of one cohort, in theta. Figure 0 is the mean; then come the percentiles and the level shares."""

    def __init__(self, chain, cohort, labels=None, percentiles=(), cuts=()):
        link = chain.links[cohort]
        responses = link.packed.responses
        grouping = Grouping.by(np.zeros(responses.pupil_count, int) if labels is None else labels)
        distributions = CohortDistributions(
            responses, link.fit.items, link.population, link.cohort.sampling, chain.errors.bend(cohort)
        )
        self.found = distributions.describe(grouping, np.array(percentiles, float), np.array(cuts, float))
        self.chain, self.cohort = chain, cohort

    def level(self, group=0, figure=0):
        found, place = self.found, (group, figure)
        if self.chain.links[self.cohort].sets_scale:
            return Interval(found.values[place], [(found.base_variances[place], found.degrees_of_freedom[group])])
        linking = self._linking(self, np.r_[0, 0, found.loadings[place]])
        return Interval(found.values[place], [self._sampling(*place), linking])

    def change_since(self, earlier, group=0):
        linking = self._linking(earlier, np.r_[-earlier.found.loadings[group, 0], self.found.loadings[group, 0]])
        change = self.found.values[group, 0] - earlier.found.values[group, 0]
        return Interval(change, [earlier._sampling(group, 0), self._sampling(group, 0), linking])

    def gap(self):
        """The second of two groups less the first."""
        gap = self.found.values[1, 0] - self.found.values[0, 0]
        variance, df = self._sampling(1, 0)
        second = variance - 2 * self.found.covariances_with_first[1], df
        return Interval(gap, [self._sampling(0, 0), second, self._linking(self, np.array([0, 0, 0, gap]))])

    def _sampling(self, group, figure):
        return self.found.variances[group, figure], self.found.degrees_of_freedom[group]

    def _linking(self, earlier, loadings):
        error = self.chain.errors.between(earlier.cohort, self.cohort)
        return loadings @ error.covariance @ loadings, error.degrees_of_freedom
