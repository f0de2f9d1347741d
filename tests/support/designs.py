"""Tests as offices give them, with a known truth. Responses are drawn here, not by the product's own item models."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

from anchorline.numerics.design.responses import Form, Responses
from support.chains import as_cohorts

CHANGE = 0.3  # from the first year to the second, in the first year's SDs


@dataclass(frozen=True)
class Design:
    """Two years. `abilities` follow the order of the forms' pupils; `standard` has the first year's quantiles."""

    responses: list
    abilities: list
    standard: object = stats.norm

    @property
    def cohorts(self):
        return as_cohorts(self.responses)

    def frames(self, is_long=False):
        """{year: export}"""
        frames = {}
        for year, responses in enumerate(self.responses, start=2014):
            parts, first = [], 0
            for form in responses.forms:
                ids = first + np.arange(len(form.scores))
                names = np.array([f"q{item}" for item in form.items])[form.layout]
                cells = ids.repeat(names.shape[1]), np.broadcast_to(names, form.scores.shape).ravel()
                parts.append(pd.DataFrame({"pupil_id": cells[0], "item": cells[1], "score": form.scores.ravel()}))
                first += len(ids)
            rows = pd.concat(parts)
            if not is_long:
                rows = rows.pivot(index="pupil_id", columns="item", values="score").astype("Int8").reset_index()
            frames[year] = rows.assign(year=year)
        return frames


class Bank:
    """Items with slopes around 1.4. With `guessing`, seven in ten are multiple choice."""

    def __init__(self, rng, guessing=0.0, slope_spread=0.25):
        self.rng, self.guessing, self.slope_spread = rng, guessing, slope_spread
        self.slopes = self.difficulties = self.floors = np.zeros(0)

    def new(self, count, centre=0.0, spread=1.0):
        first = len(self.slopes)
        self.slopes = np.r_[self.slopes, 1.4 * np.exp(self.slope_spread * self.rng.normal(size=count))]
        self.difficulties = np.r_[self.difficulties, self.rng.normal(centre, spread, count)]
        self.floors = np.r_[self.floors, self.guessing * (np.arange(count) % 10 < 7)]
        return first + np.arange(count)

    def chances(self, items, theta):
        known = expit(self.slopes[items] * (theta - self.difficulties[items]))
        return self.floors[items] + (1 - self.floors[items]) * known

    def answers(self, items, theta):
        chances = self.chances(items, theta[:, None])
        return (self.rng.random(chances.shape) < chances).astype(np.uint8)

    def form(self, theta, *blocks):
        items = np.concatenate(blocks)
        return Form(items, self.answers(items, theta), np.ones(len(theta)))


def _years(rng, pupils, standard=stats.norm):
    return [change + standard.ppf(rng.random(pupils)) for change in (0, CHANGE)]


def plain(rng, pupils, guessing=0.0, standard=stats.norm, centre=0.0, harder=0.0, slope_spread=0.25, wander=0.0):
    """Everyone answers 20 anchors and 30 new items. In the second year, items 0 to 5 are `harder`."""
    bank, abilities, responses = Bank(rng, guessing, slope_spread), _years(rng, pupils, standard), []
    anchors = bank.new(20, centre)
    for theta in abilities:
        moves = rng.normal(0, wander, 20) if wander else 0
        bank.difficulties[anchors] += moves
        responses.append(Responses((bank.form(theta, anchors, bank.new(30, centre)),)))
        bank.difficulties[anchors] -= moves
        bank.difficulties[:6] += harder
    return Design(responses, abilities, standard)


class Skewed:
    """A standardised gamma distribution, whose long tail is on the side of the skewness's sign."""

    def __init__(self, skewness):
        self.side, self.gamma = np.sign(skewness), stats.gamma(4 / skewness**2, -2 / abs(skewness), abs(skewness) / 2)

    def ppf(self, share):
        return self.gamma.ppf(share) if self.side > 0 else -self.gamma.isf(share)

    def cdf(self, theta):
        return self.gamma.cdf(theta) if self.side > 0 else self.gamma.sf(-theta)


def _split(rng, theta, correlation, share):
    """The pupils who come first in a selection that correlates so with ability, and the others."""
    merit = correlation * stats.zscore(theta) + np.sqrt(1 - correlation**2) * rng.normal(size=len(theta))
    is_chosen = merit > stats.norm.isf(share)
    return theta[is_chosen], theta[~is_chosen]


def tracks(rng, pupils):
    """In the second year two tracks, an SD apart, have booklets of their own. The anchors are in the easy one."""
    bank, (before, after) = Bank(rng), _years(rng, pupils)
    upper, lower = _split(rng, after, 0.63, 0.5)
    anchors, common = bank.new(20, -0.4), bank.new(10)
    forms = bank.form(lower, anchors, common, bank.new(10, -0.5)), bank.form(upper, common, bank.new(30, 0.5))
    first = Responses((bank.form(before, anchors, bank.new(20)),))
    return Design([first, Responses(forms)], [before, np.r_[lower, upper]])


def anchor_pupils(rng, pupils, correlation=0.0):
    """A quarter get the anchors in place of 20 of 50 items. In the second year they may be the abler ones."""
    bank, responses, abilities = Bank(rng), [], []
    anchors = bank.new(20)
    for theta, selection in zip(_years(rng, pupils), (0, correlation), strict=True):
        (chosen, others), own = _split(rng, theta, selection, 0.25), bank.new(50)
        responses.append(Responses((bank.form(chosen, own[:30], anchors), bank.form(others, own))))
        abilities.append(np.r_[chosen, others])
    return Design(responses, abilities)


def multistage(rng, pupils, misrouted=0.0, common=0):
    """15 anchors route to one of three parts, but for a share who get any. `common` further items go to all."""
    bank, responses, abilities = Bank(rng), [], []
    router = bank.new(15)
    for theta in _years(rng, pupils):
        first, everyone = bank.answers(router, theta), bank.new(common)
        paths = np.digitize(first.sum(axis=1), [6, 10])
        paths = np.where(rng.random(pupils) < misrouted, rng.integers(3, size=pupils), paths)
        forms = []
        for path in range(3):
            rest = bank.form(theta[paths == path], everyone, bank.new(20, path - 1, 0.5))
            forms.append(Form(np.r_[router, rest.items], np.c_[first[paths == path], rest.scores], rest.weights))
        responses.append(Responses(tuple(forms)))
        abilities.append(theta[np.argsort(paths, kind="stable")])
    return Design(responses, abilities)


def adaptive(rng, pupils, bank_size=120, length=25, renamed=False, harder=0.0):
    """Each next item is drawn from those near the pupil's running estimate. `renamed` shuffles the second year's
    names, and `harder` moves every tenth item in that year."""
    bank, responses, abilities = Bank(rng), [], _years(rng, pupils)
    items = bank.new(bank_size, spread=1.3)
    by_difficulty, everyone = np.argsort(bank.difficulties), np.arange(pupils)
    ladder = bank.difficulties[by_difficulty]
    for year, theta in enumerate(abilities):
        bank.difficulties[::10] += harder * year
        places, scores = np.full((pupils, length), -1), np.zeros((pupils, length), np.uint8)
        estimates, precisions = np.zeros(pupils), np.ones(pupils)
        for step in range(length):
            waiting, blur = everyone, 0.3
            while len(waiting):
                aims = estimates[waiting] + blur * rng.normal(size=len(waiting))
                places[waiting, step] = by_difficulty[np.searchsorted(ladder, aims).clip(max=bank_size - 1)]
                waiting, blur = (
                    waiting[(places[waiting, :step] == places[waiting, step, None]).any(axis=1)],
                    min(1.1 * blur, 2),
                )
            given = places[:, step]
            scores[:, step] = rng.random(pupils) < bank.chances(given, theta)
            expected = bank.chances(given, estimates)
            precisions += bank.slopes[given] ** 2 * expected * (1 - expected)
            estimates += bank.slopes[given] * (scores[:, step] - expected) / precisions
        names = rng.permutation(items) if renamed and year else items
        used, columns = np.unique(names[places], return_inverse=True)
        responses.append(Responses((Form(used, scores, np.ones(pupils), columns.astype(np.uint16)),)))
    return Design(responses, abilities)


DESIGNS = {
    "plain": anchor_pupils,
    "guessing": lambda rng, pupils: plain(rng, pupils, guessing=0.2),
    "long lower tail": lambda rng, pupils: plain(rng, pupils, standard=Skewed(-1)),
    "long upper tail, easy test": lambda rng, pupils: plain(rng, pupils, standard=Skewed(1), centre=-0.7),
    "tracks": tracks,
    "abler anchor pupils": lambda rng, pupils: anchor_pupils(rng, pupils, correlation=0.3),
    "multistage": multistage,
    "adaptive": adaptive,
    "wandering anchors": lambda rng, pupils: plain(rng, pupils, wander=0.1),
    "six anchors harder": lambda rng, pupils: plain(rng, pupils, harder=0.4),
}
