"""The tables that anchorline_link_scale returns. Means and SDs are in theta."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from itertools import combinations_with_replacement, zip_longest
from typing import Any

import numpy as np
from scipy.special import ndtri

from anchorline.numerics.calibration.expectation import spread_of_posterior_means
from anchorline.numerics.calibration.fit import Fit
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.design.routing import chosen_by_answers
from anchorline.numerics.distributions.groups import CohortDistributions
from anchorline.numerics.item_models.difficulties import item_steps
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.linking import variants
from anchorline.numerics.linking.chain import Chain
from anchorline.numerics.linking.concurrent import calibrate_concurrently, concurrent_covariances
from anchorline.numerics.linking.inputs import BankedItem, Rules
from anchorline.numerics.linking.link import Link
from anchorline.numerics.linking.sensitivity import leave_each_anchor_out
from anchorline.numerics.linking.separate import CRITERIA, calibrate_separately, equate
from anchorline.numerics.matrices import Matrix
from anchorline.udfs.declare import rows
from anchorline.udfs.packed import ITEMS, POPULATION, write_items

_TABLES = {
    "failures": "cohort_id varchar, problem varchar, items varchar[]",
    "cohorts": f"""cohort_id varchar, sets_scale boolean, population {POPULATION}, items {ITEMS}, bend double[],
        routed_forms boolean[], items_chosen_by_answers varchar[]""",
    # `since` tells apart the calibrations of an item that was freed or made new. It is 0 for a bank without years.
    "uses": "cohort_id varchar, item varchar, since integer",
    "choices": "cohort_id varchar, question varchar, choice varchar, decided_by varchar, evidence double",
    "excluded": "cohort_id varchar, item varchar, reason varchar",
    "anchors": "cohort_id varchar, item varchar, displacement double, standard_error double, freed_because varchar",
    # Each list is a 2 x 2 covariance of (shift, stretch), by row, as known in the later cohort.
    "errors": """from_cohort_id varchar, to_cohort_id varchar, of_from double[], of_both double[], of_to double[],
        degrees_of_freedom double""",
    "quartiles": "theta double",
    "populations": "method varchar, cohort_id varchar, mean double, sd double, status varchar",
    "fits": """method varchar, cohort_id varchar, log_likelihood double, passes integer, largest_gradient double,
        has_converged boolean""",
    "steps": """method varchar, cohort_id varchar, item varchar, model varchar, lowest_score integer, step integer,
        discrimination double, difficulty double, guessing double, discrimination_error double,
        difficulty_error double""",
    "left_out": "cohort_id varchar, item varchar, mean double",
}
_FIELDS = {
    name: [field.split()[0] for field in re.sub(r"\(.*?\)", "", fields).split(",")] for name, fields in _TABLES.items()
}
RESULT = "struct({})".format(", ".join(f"{name} {rows(fields)}" for name, fields in _TABLES.items()))


class ResultTables:
    def __init__(self, cohort_ids: Sequence[str], names: Sequence[str]) -> None:
        self._ids, self._names = cohort_ids, names
        self.tables: dict[str, list[dict[str, Any]]] = {name: [] for name in _TABLES}

    def add_official(self, chain: Chain, rules: Rules) -> None:
        if chain.failure:
            names = [self._names[item] for item in chain.failure.items]
            self._add("failures", self._ids[len(chain.links)], chain.failure.problem, names)
        for place, (cohort_id, link) in enumerate(zip(self._ids, chain.links, strict=False)):
            items = write_items([self._names[item.number] for item in link.items], link.fit.items)
            fitted = link.sets_scale, asdict(link.population), items, chain.errors.bend(place).ravel()
            chosen = [self._names[item] for item in chosen_by_answers(link.cohort.responses, link.is_routed)]
            self._add("cohorts", cohort_id, *fitted, link.is_routed, chosen)
            for used in link.items:
                self._add("uses", cohort_id, self._names[used.number], used.first_year or 0)
            for question, choice in link.choices.items():
                self._add("choices", cohort_id, question, *vars(choice).values())
            self._add_fit("fcip", cohort_id, link.fit)
            self._add_population("fcip", cohort_id, link.fit, link.population)
            for item, reason in link.excluded.items():
                self._add("excluded", cohort_id, self._names[item], reason)
            for item, check in link.anchor_checks.items():
                self._add("anchors", cohort_id, self._names[item], *vars(check).values())
        for earlier, later in combinations_with_replacement(range(len(chain.links)), 2):
            error = chain.errors.between(earlier, later)
            blocks = [
                block.ravel()
                for block in (error.covariance[:2, :2], error.covariance[:2, 2:], error.covariance[2:, 2:])
            ]
            self._add("errors", self._ids[earlier], self._ids[later], *blocks, error.degrees_of_freedom)
        self._add_steps("fcip", chain.links, [link.fit.items for link in chain.links], chain.covariances)
        for base in chain.links[:1]:
            responses, shares = base.packed.responses, np.array([0.25, 0.75])
            # Cuts are published with later years, and would give away the scores of a few pupils.
            if responses.pupil_count < rules.fewest_pupils:
                thetas = ndtri(shares)
            else:
                own = CohortDistributions(responses, base.fit.items, base.population, base.cohort.sampling)
                thetas = own.percentiles(shares)
            for theta in thetas:
                self._add("quartiles", theta)

    def add_cross_checks(self, links: Sequence[Link], rules: Rules) -> None:
        self._add_concurrent(links)
        for cohort_id, fit in zip(self._ids, variants.textbook(links, rules), strict=True):
            self._add_fit("2pl_normal", cohort_id, fit)
            self._add_population("2pl_normal", cohort_id, fit, fit.populations[0])
        for cohort_id, link, fit in zip(self._ids, links, variants.fixed_population(links), strict=True):
            scores = spread_of_posterior_means(link.packed, fit.items, Population())
            self._add_fit("fixed_population", cohort_id, fit)
            self._add_population("fixed_population", cohort_id, fit, scores)
        for cohort_id, freed in zip_longest(self._ids, variants.last_year_freed(links)):
            if freed:
                self._add_fit("last_year_freed", cohort_id, freed)
                self._add_population("last_year_freed", cohort_id, freed, freed.populations[0])
            else:
                self._add("populations", "last_year_freed", cohort_id, None, None, "unlinked")
        separate = list(calibrate_separately(links))
        for method, curves in CRITERIA.items():
            for cohort_id, (fit, _), population in zip(
                self._ids, separate, equate(links, separate, curves), strict=False
            ):
                self._add_population(method, cohort_id, fit, population)
        for item, means in leave_each_anchor_out(links).items():
            for cohort_id, mean in zip(self._ids, means, strict=True):
                self._add("left_out", cohort_id, self._names[item], mean)

    def _add_concurrent(self, links: Sequence[Link]) -> None:
        concurrent = calibrate_concurrently(links)
        self._add_fit("concurrent", None, concurrent.fit)
        for cohort_id, population in zip(self._ids, concurrent.fit.populations, strict=True):
            self._add_population("concurrent", cohort_id, concurrent.fit, population)
        if concurrent.fit.has_converged:
            covariances: Iterable[Matrix | None] = [None] * len(links)
            with suppress(np.linalg.LinAlgError):
                covariances = concurrent_covariances(links, concurrent)
            self._add_steps("concurrent", links, concurrent.cohort_items, covariances)

    def _add_steps(
        self, method: str, links: Sequence[Link], values: Sequence[Items], covariances: Iterable[Matrix | None]
    ) -> None:
        """Each calibration of an item, under the first cohort that uses it."""
        seen: set[BankedItem] = set()
        for cohort_id, link, items, covariance in zip(self._ids, links, values, covariances, strict=False):
            steps = item_steps(items, covariance)
            models = items.model_names
            lowest_scores = items.uses_score.argmax(axis=1)
            for place, score, slope, difficulty, guessing, *errors in zip(*vars(steps).values(), strict=True):
                if (item := link.items[place]) not in seen:
                    labels = method, cohort_id, self._names[item.number], models[place], lowest_scores[place], score
                    errors = [None, None] if item.is_imported else errors
                    self._add("steps", *labels, slope, difficulty, guessing, *errors)
            seen.update(link.items)

    def _add_fit(self, method: str, cohort_id: str | None, fit: Fit) -> None:
        self._add("fits", method, cohort_id, fit.log_likelihood, fit.passes, fit.largest_gradient, fit.has_converged)

    def _add_population(self, method: str, cohort_id: str, fit: Fit, population: Population) -> None:
        figures = (population.mean, population.sd, "published") if fit.has_converged else (None, None, "not_converged")
        self._add("populations", method, cohort_id, *figures)

    def _add(self, table: str, *values: Any) -> None:
        self.tables[table].append(dict(zip(_FIELDS[table], values, strict=True)))
