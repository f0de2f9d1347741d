"""The linear probability trend: anchor pupils on anchor items, each year against the first."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from anchorline.numerics.checks.linear_probability import LEFT_OUT, Sample, compare_groups
from anchorline.numerics.design.responses import MISSING, Responses
from anchorline.numerics.design.routing import chosen_by_answers, find_routes
from anchorline.own_table.arguments import BadInput
from anchorline.own_table.pupils import Series
from anchorline.own_table.scale import Row, with_interval
from anchorline.settings.schema import SeriesSettings


def probability_trend(series: Series, settings: SeriesSettings) -> Iterator[Row]:
    year_counts = np.bincount(np.concatenate([year.responses.items for year in series.years]))
    anchors = np.flatnonzero(year_counts >= settings.anchor_min_years)
    samples = []
    for place, year in enumerate(series.years):
        routes = find_routes(year.responses, np.ones(len(series.names)), settings.form_assignment)
        is_chosen = np.isin(np.arange(len(series.names)), chosen_by_answers(year.responses, routes.is_routed))
        responses = Responses(tuple(form.keeping(~is_chosen[form.items]) for form in year.responses.forms))
        responses = responses.keeping(anchors)
        answered = np.concatenate([(form.scores != MISSING).sum(axis=1) for form in responses.forms])
        samples.append(
            Sample(responses, np.where(answered >= settings.anchor_min_items, place, LEFT_OUT), year.clusters)
        )
    effects = compare_groups(samples, len(samples), series.max_scores[anchors], settings.min_group_size)
    if effects.reference is None:
        raise BadInput(
            f"no two years have {settings.min_group_size} pupils who answered {settings.anchor_min_items} of the items "
            f"that {settings.anchor_min_years} years share. Add responses, or lower `anchor_min_items`. "
            "Items that pupils got for their earlier answers, as in an adaptive test, do not count."
        )

    degrees_of_freedom = min(effects.cluster_count, effects.item_count) - 1
    for place, year in enumerate(series.years):
        estimate, error = effects.estimates[place], effects.standard_errors[place]
        yield with_interval(estimate, error, degrees_of_freedom) | {
            "year": year.year,
            "pupil_count": effects.pupil_counts[place],
            "p_value": 2 * special.stdtr(degrees_of_freedom, -abs(estimate) / error) if error else None,
            "reference_year": series.years[effects.reference].year,
            "is_two_way": effects.is_two_way,
        }
