"""Means and percentiles on a linked scale, by the official method."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from scipy import special

from anchorline.numerics.arrays import Floats
from anchorline.numerics.design.grouping import Grouping
from anchorline.numerics.design.responses import Responses
from anchorline.numerics.design.rough_scale import rough_scale
from anchorline.numerics.design.sampling import Sampling
from anchorline.numerics.distributions.groups import CohortDistributions
from anchorline.numerics.item_models.difficulties import item_steps
from anchorline.numerics.linking.chain import Chain, calibrate_chain
from anchorline.numerics.linking.inputs import MODEL_SETTINGS, Cohort, Rules
from anchorline.own_table.arguments import BadInput
from anchorline.own_table.pupils import Series, Year
from anchorline.settings.schema import SeriesSettings

Row = dict[str, Any]

_FARTHEST_MEAN = 4
_SD_RANGE = (0.25, 4)
_FAILURES = {
    "too_few_items": "has fewer than three items that can be scaled. An item needs 20 responses and some variation.",
    "too_few_anchors": "has fewer than three items that link it to earlier years. Add the missing responses.",
    "too_much_drift": "has so many drifted anchors that the rest cannot be trusted. Drop or rename those that changed.",
    "routed_or_tracked": "has forms that may follow pupils' answers or their ability. Set `form_assignment`.",
}


def means(series: Series, settings: SeriesSettings) -> Iterator[Row]:
    chain = _link(series, settings)
    for place, link in enumerate(chain.links):
        steps = item_steps(link.fit.items, chain.covariances[place])
        columns = steps.items, steps.scores, steps.discriminations, steps.difficulties, steps.guessing
        yield _figures(chain, place, np.empty(0), settings)[0] | {
            "sd": settings.scale.sd * link.population.sd,
            "freed_anchors": [series.names[item] for item, check in link.anchor_checks.items() if check.freed_because],
            "excluded_items": [series.names[item] for item in link.excluded],
            "items": [
                {"item": series.names[link.items[item].number], "step": step, "discrimination": a, "difficulty": b}
                | {"guessing": c}
                for item, step, a, b, c in zip(*columns, strict=True)
            ],
        }


def percentiles(series: Series, settings: SeriesSettings) -> Iterator[Row]:
    chain = _link(series, settings)
    for place in range(len(chain.links)):
        figures = _figures(chain, place, np.array(settings.percentiles) / 100, settings)[1:]
        for percentile, row in zip(settings.percentiles, figures, strict=True):
            yield row | {"percentile": percentile}


def _link(series: Series, settings: SeriesSettings) -> Chain:
    _refuse_reused_names(series)
    rules = Rules(**settings.model_dump(include=set(MODEL_SETTINGS)))
    chain = calibrate_chain([_cohort(year) for year in series.years], rules)
    if failure := chain.failure:
        problem = _FAILURES.get(failure.problem, "cannot be calibrated. Look for items that repeat another.")
        items = f" See {', '.join(series.names[item] for item in failure.items[:20])}." if failure.items else ""
        raise BadInput(f"{series.years[len(chain.links)].year} {problem}{items}")
    for link in chain.links:
        mean, sd = link.population.mean, link.population.sd
        if not (abs(mean) <= _FARTHEST_MEAN and _SD_RANGE[0] <= sd <= _SD_RANGE[1]):
            raise BadInput(
                f"{link.cohort.year} has the mean {mean:+.1f} and SD {sd:.2f} in the first year's SDs, which is not "
                "plausible. Check that the anchors are the same items, scored the same way, in every year."
            )
    return chain


def _cohort(year: Year) -> Cohort:
    responses = Responses.with_unit_mean_weight(year.responses.forms)
    if year.clusters is None:
        return Cohort(year.year, responses, Sampling.of_pupils(responses.weights))
    return Cohort(year.year, responses, Sampling.of_clusters(responses.weights, year.clusters))


def _refuse_reused_names(series: Series) -> None:
    """The input gate's rule: new items under old names would force a flat trend."""
    logits = np.full((len(series.years), len(series.names)), np.nan)
    for row, year in zip(logits, series.years, strict=True):
        counts, weights = np.moveaxis(year.responses.score_totals, 2, 0)
        items = np.flatnonzero(counts.sum(axis=1) >= 10)
        mean_scores = weights[items] @ np.arange(weights.shape[1]) / weights[items].sum(axis=1)
        row[items] = special.logit(mean_scores / series.max_scores[items])
        for form in (form for form in year.responses.forms if form.is_adaptive):
            row[form.items] = np.where(np.isin(form.items, items), -rough_scale(form)[0], np.nan)
    for earlier, later in combinations(range(len(logits)), 2):
        shared = logits[[earlier, later]][:, np.isfinite(logits[[earlier, later]]).all(axis=0)]
        if shared.shape[1] >= 6 and (correlation := np.corrcoef(shared)[0, 1]) < 0.4:
            raise BadInput(
                f"the {shared.shape[1]} items that {series.years[later].year} shares with {series.years[earlier].year} "
                f"look like new items under old names: their difficulties correlate {correlation:.2f}, and anchors "
                "need 0.4. Give new items new names."
            )


def _figures(chain: Chain, place: int, shares: Floats, settings: SeriesSettings) -> list[Row]:
    """One year's mean, and then its percentiles."""
    link, error = chain.links[place], chain.errors.between(place, place)
    responses = link.packed.responses
    distributions = CohortDistributions(
        responses, link.fit.items, link.population, link.cohort.sampling, chain.errors.bend(place)
    )
    found = distributions.describe(Grouping.by(np.zeros(responses.pupil_count, np.int64)), shares, np.empty(0))
    loadings = found.loadings[0]
    sampling = (found.base_variances if link.sets_scale else found.variances)[0]
    linking = (loadings @ error.covariance[2:, 2:] * loadings).sum(axis=1).clip(min=0) * (not link.sets_scale)
    variance = sampling + linking
    spread = sampling**2 / found.degrees_of_freedom[0] + linking**2 / error.degrees_of_freedom
    degrees_of_freedom = np.divide(variance**2, spread, out=np.ones_like(spread), where=spread > 0).round(1)

    estimates = settings.scale.mean + settings.scale.sd * np.where(found.is_estimable[0], found.values[0], np.nan)
    errors = settings.scale.sd * np.where(found.is_estimable[0], np.sqrt(variance), np.nan)
    return [
        {"year": link.cohort.year, "pupil_count": responses.pupil_count} | with_interval(*figure)
        for figure in zip(estimates, errors, degrees_of_freedom, strict=True)
    ][: 1 + len(shares)]


def with_interval(estimate: float, standard_error: float, degrees_of_freedom: float) -> Row:
    margin = standard_error * special.stdtrit(degrees_of_freedom, 0.975)
    return {
        "estimate": estimate,
        "standard_error": standard_error,
        "ci_lower": estimate - margin,
        "ci_upper": estimate + margin,
    }
