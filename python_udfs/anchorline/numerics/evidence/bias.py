"""Differential item functioning: how much harder an item is for a group than for equally able pupils outside it.

Each group keeps its own population, so a real gap is no bias. One pass gives its expected scores at each ability, and
from those each item is displaced until it fits. What the items have in common is then taken out by a robust centre.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.calibration.likelihood import PackedScores, likelihoods
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.calibration.quadrature import choose_nodes
from anchorline.numerics.calibration.stand_ins import StandIns
from anchorline.numerics.design.grouping import Grouping
from anchorline.numerics.design.responses import Form, Responses
from anchorline.numerics.design.sampling import Sampling
from anchorline.numerics.distributions.groups import group_priors
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.linking.drift import largest_chance_z
from anchorline.numerics.scores.pupil_scores import PupilScores
from anchorline.numerics.scores.score_sums import score_sums, shared_stand_ins

# The classes B and C of ETS (Zieky 1993), whose unit is 2.35 to the logit.
_MODERATE, _LARGE = 1 / 2.35, 1.5 / 2.35
_DISPLACEMENTS = 0.6 * np.sinh(np.linspace(-2.6, 2.6, 29))  # logits
_OUTSIDE = 3.5  # SDs beyond which an item does not count in the centre


@dataclass(frozen=True)
class Bias:
    """Arrays are (groups, items), in logits. NaN where a comparison was not asked for."""

    effects: Floats
    errors: Floats

    @property
    def classes(self) -> Integers:
        """0, 1 and 2 for A, B and C. A grouping's comparisons share one false-alarm rate."""
        count = np.isfinite(self.effects).sum() // (2 if len(self.effects) == 2 else 1)
        sizes = np.abs(self.effects)
        is_flagged = (sizes >= _MODERATE) & (sizes > largest_chance_z(count) * self.errors)
        return is_flagged * (1 + ((sizes >= _LARGE) & (sizes - 1.645 * self.errors > _MODERATE)))


class _FormPosteriors:
    """Sums over a form's pupils, when each group has a prior of its own."""

    def __init__(self, form: Form, abilities: Floats, items: Items, nodes: Floats) -> None:
        self.form = form
        self.shared, is_alone = shared_stand_ins(form, items)
        self._likelihoods = likelihoods(self.shared.form, items, nodes) if self.shared else np.zeros((0, len(nodes)))
        self._others = np.flatnonzero(is_alone)
        self._by_ability = np.argsort(np.rint(20 * abilities[is_alone]).astype(np.int16), kind="stable")
        self._packed = PackedScores.pack(form.of_pupils(is_alone), items) if is_alone.any() else None

    def shared_sums(self, shared: StandIns, labels: Integers, priors: Floats) -> tuple[Floats, Floats]:
        """Of those who have stand-ins: the masses (groups, nodes), and the sums of scores (groups, columns)."""
        count, labels, shares = len(shared.pupils), labels[shared.pupils], shared.shares
        groups = sparse.csr_array((np.ones(count), labels, np.arange(count + 1)), (count, len(priors)))
        lengths, shape = np.diff(shares.indptr), (len(priors), shares.shape[1])
        cells = np.repeat(labels * shape[1], lengths) + shares.indices
        weights = np.bincount(cells, np.repeat(self.form.weights[shared.pupils], lengths) * shares.data, np.prod(shape))
        ratios = weights.reshape(shape) / (priors @ self._likelihoods.T).clip(1e-290)
        return priors * (ratios @ self._likelihoods), score_sums(self.form, shared.pupils, groups)

    def other_counts(self, labels: Integers, priors: Floats, probabilities: Floats) -> Iterator[tuple[int, Floats]]:
        """Of each group's other pupils: the masses (columns, scores, nodes)."""
        if not self._packed:
            return
        grouping = Grouping.by(labels[self._others[self._by_ability]])
        members = np.split(self._by_ability[grouping.pupils], grouping.starts[1:-1])
        for label, rows in zip(grouping.labels, members, strict=True):
            counts, own = (
                np.zeros(probabilities.shape),
                replace(self._packed, rows=self._packed.rows.take(rows, axis=0)),
            )
            own.add_expected_counts(probabilities, priors[label], self.form.weights[self._others[rows]], counts)
            yield label, counts[self.form.items]


class CohortBias:
    def __init__(
        self,
        responses: Responses,
        items: Items,
        population: Population,
        sampling: Sampling,
        scores: PupilScores,
        residuals: Sequence[Floats | sparse.csr_array],
    ) -> None:
        self._responses, self._items, self._population = responses, items, population
        self._sampling, self._residuals = sampling, residuals
        self._nodes = nodes = choose_nodes(responses, items, population)
        self._probabilities, self._information = items.probabilities(nodes), items.information(nodes)
        self._forms = [
            _FormPosteriors(form, own, items, nodes)
            for form, own in zip(responses.forms, responses.by_form(scores.eap), strict=True)
        ]
        nearest = np.searchsorted(nodes, scores.eap)
        sums, counts = (np.bincount(nearest, own) for own in (scores.eap_error**2, None))
        used = np.flatnonzero(counts)
        self._uncertainties = np.interp(np.arange(len(nodes)) + 0.5, used, sums[used] / counts[used])
        # How each score pulls its item towards harder, and the pull to expect of an item that is displaced.
        self._pulls = -items.log_derivatives(self._probabilities)
        displaced = (items.harder_by(logits / items.slopes).probabilities(nodes) for logits in _DISPLACEMENTS)
        self._expected = np.stack([np.einsum("isq,isq->iq", own, self._pulls) for own in displaced], axis=1)

    def measure(self, labels: Integers, tilts: Floats, chosen: Integers, is_wanted: Flags) -> Bias:
        """Each of the `chosen` groups against all other pupils, on the items that `is_wanted` (chosen, items) marks.
        `labels` gives each pupil's row of `tilts`."""
        # The groups that are not chosen are taken as one, whose population is the mix of theirs.
        merged = np.full(len(tilts), len(chosen))
        merged[chosen] = np.arange(len(chosen))
        weights, priors = self._responses.weights, group_priors(self._population, self._nodes, tilts)
        shares = np.bincount(labels, weights, len(tilts)) * (merged == len(chosen))
        priors = np.r_[priors[chosen], np.tensordot(shares, priors, 1)[None]]
        labels = merged[labels]

        gaps, masses = self._gaps(labels, priors)
        # An answer also moves the pupil's own posterior, which absorbs this share of the item's displacement.
        information = self._information
        absorbed = (masses * information**2) @ self._uncertainties / (masses * information).sum(axis=1).clip(1e-300)
        kept = 1 - absorbed.clip(max=0.5)
        sums = np.array([np.bincount(labels, weights**power, len(priors)) for power in (1, 2)]).T
        (own, own_variances), (rest, rest_variances) = (
            _displacements(own_gaps[:-1], own_sums[:-1])
            for own_gaps, own_sums in ((gaps, sums), (gaps.sum(axis=0) - gaps, sums.sum(axis=0) - sums))
        )
        variances, slopes = (own_variances + rest_variances) / kept, self._items.slopes
        if self._sampling.unit != "pupil":
            variances *= np.array(list(self._design_effects(labels, len(chosen))))
        moves = np.where(is_wanted, (own - rest) / kept / slopes, np.nan)
        effects = slopes * (moves - _robust_centres(moves, variances / slopes**2))
        return Bias(effects, np.where(is_wanted, np.sqrt(variances), np.nan))

    def _gaps(self, labels: Integers, priors: Floats) -> tuple[Floats, Floats]:
        """(groups, items, displacements): the pull that each displacement would give, less the one that is seen.
        And (items, nodes): where those who answered are."""
        masses = np.zeros((len(self._items), len(self._nodes)))
        gaps = np.zeros((len(priors), *self._expected.shape[:2]))
        for number, (own, own_labels) in enumerate(zip(self._forms, self._responses.by_form(labels), strict=True)):
            form, own_priors = own.form, priors[:, self._population.stratum_of(number)]
            pulls, expected = self._pulls[form.items], self._expected[form.items]
            if own.shared:
                answered, scores = own.shared_sums(own.shared, own_labels, own_priors)
                masses[form.items] += answered.sum(axis=0)
                # Under a weighted score, each point takes 1 from the pull of a score of 0.
                gaps[:, form.items] += np.tensordot(answered, expected - pulls[:, :1], (1, 2)) + scores[..., None]
            for label, counts in own.other_counts(own_labels, own_priors, self._probabilities):
                seen = np.einsum("isq,isq->i", counts, pulls)
                masses[form.items] += (answered := counts.sum(axis=1))
                gaps[label, form.items] += (expected @ answered[..., None])[..., 0] - seen[:, None]
        return gaps, masses

    def _design_effects(self, labels: Integers, count: int) -> Iterator[Floats]:
        """For each group and item: how much clusters widen the variance of its mean residual less the others'."""
        responses, size = self._responses, len(self._items)
        moves = [sparse.eye_array(size, format="csr")[form.items] for form in responses.forms]
        residuals, answered = (
            sparse.vstack([sparse.csr_array(own) @ move for own, move in zip(tables, moves, strict=True)], "csr")
            for tables in (self._residuals, [form.by_column() for form in responses.forms])
        )
        weights = responses.weights
        loadings = sparse.vstack([sparse.csr_array([weights, weights**2]), self._sampling.loadings], "csc")

        def totals(pupils: Integers) -> Floats:
            return np.array([(loadings[:, pupils] @ table[pupils]).toarray() for table in (residuals, answered)])

        def deviations(sums: Floats, counts: Floats) -> tuple[Floats, Floats]:
            weight = np.maximum(counts[0], 1e-9)
            return (sums[2:] - counts[2:] * sums[0] / weight) / weight, counts[1] / weight**2

        everyone = totals(np.arange(len(labels)))
        for label in range(count):
            own = totals(np.flatnonzero(labels == label))
            (inside, first), (outside, second) = deviations(*own), deviations(*everyone - own)
            yield np.maximum(((inside - outside) ** 2).sum(axis=0) / np.maximum(first + second, 1e-300), 1)


def _displacements(gaps: Floats, weight_sums: Floats) -> tuple[Floats, Floats]:
    """Where each rising gap crosses 0, and the variance of that: the gap's slope is the information."""
    above = (gaps < 0).sum(axis=2, keepdims=True).clip(1, len(_DISPLACEMENTS) - 1)
    low, high = (np.take_along_axis(gaps, place, 2)[..., 0] for place in (above - 1, above))
    start, width = _DISPLACEMENTS[above[..., 0] - 1], np.diff(_DISPLACEMENTS)[above[..., 0] - 1]
    rise = np.maximum(high - low, 1e-12)
    return start + width * (-low / rise).clip(0, 1), weight_sums[:, 1:] / weight_sums[:, :1] * width / rise


def _medians(values: Floats) -> Floats:
    """Of each row without its NaNs, which sort last. NumPy's own goes through slow masked arrays."""
    counts = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True)
    middles = np.take_along_axis(np.sort(values, axis=1), np.c_[counts - 1, counts] // 2, axis=1)
    return middles.mean(axis=1, keepdims=True)


def _robust_centres(moves: Floats, variances: Floats) -> Floats:
    """Of each row: Tukey's biweight from the median, allowing for each item's error and for the rest's own spread."""
    centres = _medians(moves)
    variances = np.where(np.isnan(moves), np.nan, variances)
    for _ in range(4):
        gaps = moves - centres
        squares, noise = _medians(gaps**2 / 0.455), _medians(variances)
        spread = variances + (squares - noise).clip(min=0)
        weights = (1 - gaps**2 / (_OUTSIDE**2 * spread)).clip(min=0) ** 2 / spread
        centres += np.nansum(weights * gaps, axis=1, keepdims=True) / np.nansum(weights, axis=1, keepdims=True).clip(
            1e-300
        )
    return centres
