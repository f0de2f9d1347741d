"""The linear probability model: score / max score on group dummies, with item fixed effects and two-way clustering.

The regressors depend only on a response's group and item, so the fit needs only a total for each such cell, and
the errors one more pass over the scores. No row is ever made for a response. The errors are those of Cameron, Gelbach
and Miller (2011).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from anchorline.numerics.arrays import Bytes, Flags, Floats, Integers, kernel
from anchorline.numerics.design.responses import MISSING, Form, Responses

LEFT_OUT = -1
_BATCH = 4096  # pupils


@dataclass(frozen=True)
class Sample:
    """One cohort's part in a regression. No cluster reaches into another sample."""

    responses: Responses
    groups: Integers  # (pupils,) from 0, or LEFT_OUT
    clusters: Integers | None = None  # (pupils,); without them each pupil is a cluster


@dataclass(frozen=True)
class GroupEffects:
    """Each group against the reference group. NaN where a group could not be compared, or has no error."""

    pupil_counts: Integers  # (groups,) who answered an item that another group answered too
    reference: int | None  # the first group that can be compared with another
    estimates: Floats  # (groups,)
    standard_errors: Floats  # (groups,)
    is_two_way: bool = False  # else the two-way variance was not positive definite, and the larger one-way is used
    cluster_count: int = 0
    item_count: int = 0


@dataclass(frozen=True)
class _Block:
    """The pupils of one form and group."""

    sample: int
    group: int
    form: Form
    clusters: Integers | None


def compare_groups(
    samples: Sequence[Sample], group_count: int, max_scores: Floats, fewest_pupils: int = 1, shared_only: bool = False
) -> GroupEffects:
    """Groups with under `fewest_pupils` stay out, and with `shared_only` so do items that just one group answered."""
    blocks = _split(samples)
    totals = np.zeros((3, group_count, len(max_scores)))
    for block in blocks:
        pupils, weights = np.moveaxis(block.form.score_totals, 2, 0)
        sums = pupils.sum(axis=1), weights.sum(axis=1), weights @ np.arange(weights.shape[1])
        totals[:, block.group, block.form.items] += sums
    counts, weights, score_sums = totals

    is_shared = (counts > 0).sum(axis=0) > 1
    pupil_counts = np.zeros(group_count, np.int64)
    for block in blocks:
        pupil_counts[block.group] += _answered_any(block.form.scores, is_shared[block.form.items]).sum()
    groups = _connected_groups((counts > 0) & (pupil_counts >= fewest_pupils)[:, None])
    estimates, errors = np.full((2, group_count), np.nan)
    if not len(groups):
        return GroupEffects(pupil_counts, None, estimates, errors)

    # An item with a single response is fitted exactly; fixest drops it too.
    is_used = is_shared if shared_only else counts[groups].sum(axis=0) > 1
    used_cells = np.isin(np.arange(group_count), groups)[:, None] & is_used
    weights, outcome_sums = weights * used_cells, score_sums * used_cells / max_scores
    item_weights = np.where(is_used, weights.sum(axis=0), 1)
    # (groups, items, regressors): the dummies, less their mean within the item
    regressors = np.eye(group_count)[:, None, groups[1:]] - (weights[groups[1:]] / item_weights).T
    bread = np.linalg.inv((weights[..., None] * regressors)[groups[1:]].sum(axis=1))
    effects = bread @ np.einsum("gi,gik->k", outcome_sums, regressors)
    fitted = outcome_sums.sum(axis=0) / item_weights + regressors @ effects
    influence = regressors @ bread * used_cells[..., None]

    by_item = np.einsum("gi,gik->ik", outcome_sums - weights * fitted, influence)
    used_blocks = [block for block in blocks if block.group in groups]
    by_cluster, by_both, cluster_count = _cluster_variances(used_blocks, is_used, max_scores, fitted, influence)
    item_count, response_count = int(is_used.sum()), counts[used_cells].sum()
    estimates[groups], errors[groups[0]], is_two_way = [0, *effects], 0, False
    if min(cluster_count, item_count) > 1 and response_count > len(groups):
        variances, is_two_way = _combine(by_cluster, by_item.T @ by_item, by_both, cluster_count, item_count)
        errors[groups[1:]] = np.sqrt(variances * (response_count - 1) / (response_count - len(groups)))
    return GroupEffects(pupil_counts, int(groups[0]), estimates, errors, is_two_way, cluster_count, item_count)


def _split(samples: Sequence[Sample]) -> list[_Block]:
    blocks = []
    for number, sample in enumerate(samples):
        for form, pupils in zip(sample.responses.forms, _form_slices(sample.responses), strict=True):
            groups = sample.groups[pupils]
            for group in np.flatnonzero(np.bincount(groups[groups != LEFT_OUT])):
                chosen = groups == group
                clusters = None if sample.clusters is None else sample.clusters[pupils][chosen]
                blocks.append(_Block(number, int(group), form.of_pupils(chosen), clusters))
    return blocks


def _form_slices(responses: Responses) -> list[slice]:
    """Where each form's pupils are in an array with a row per pupil."""
    ends = np.cumsum([len(form.scores) for form in responses.forms])
    return [slice(end - len(form.scores), end) for form, end in zip(responses.forms, ends, strict=True)]


def _connected_groups(answered: Flags) -> Integers:
    """The first set of two or more groups that common items join, from (groups, items)."""
    joined = answered @ answered.T
    for _ in range(len(joined).bit_length()):
        joined = joined @ joined
    return next((np.flatnonzero(row) for row in joined if row.sum() > 1), np.empty(0, np.int64))


def _cluster_variances(
    blocks: Sequence[_Block], is_used: Flags, max_scores: Floats, fitted: Floats, influence: Floats
) -> tuple[Floats, Floats, int]:
    """The variance clustered on clusters, that on each cluster's items, and the number of clusters."""
    by_cluster, by_both = np.zeros((2, influence.shape[2], influence.shape[2]))
    cluster_count = 0
    for related in _sharing_clusters(blocks):
        groups = sorted({block.group for block in related})
        rows = [np.arange(len(b.form.scores)) if b.clusters is None else b.clusters.astype(np.int64) for b in related]
        is_present = np.zeros(1 + max(row.max() for row in rows), bool)
        is_alone = len(related) == 1
        items = related[0].form.items if is_alone else np.unique(np.concatenate([b.form.items for b in related]))
        residuals = np.zeros((len(groups), len(is_present), len(items)))
        for block, row in zip(related, rows, strict=True):
            form = block.form
            expected, unit = fitted[block.group, form.items], 1 / max_scores[form.items]
            columns, sums = (
                None if is_alone else np.searchsorted(items, form.items),
                residuals[groups.index(block.group)],
            )
            _add_residuals(form.scores, form.weights, unit, expected, row, columns, sums)
            is_present[row[_answered_any(form.scores, is_used[form.items])]] = True
        cells = influence[groups][:, items]
        cluster_sums = (residuals @ cells).sum(axis=0)
        by_cluster += cluster_sums.T @ cluster_sums
        products = np.einsum("gci,hci->ghi", residuals, residuals)
        by_both += np.tensordot(cells, np.einsum("ghi,hik->gik", products, cells), ([0, 1], [0, 1]))
        cluster_count += int(is_present.sum())
    return by_cluster, by_both, cluster_count


def _sharing_clusters(blocks: Sequence[_Block]) -> Iterator[list[_Block]]:
    """Pupils who are their own clusters come a batch at a time."""
    by_sample: dict[int, list[_Block]] = {}
    for block in blocks:
        if block.clusters is None:
            for first in range(0, len(block.form.scores), _BATCH):
                yield [replace(block, form=block.form[first : first + _BATCH])]
        else:
            by_sample.setdefault(block.sample, []).append(block)
    yield from by_sample.values()


def _combine(
    by_cluster: Floats, by_item: Floats, by_both: Floats, cluster_count: int, item_count: int
) -> tuple[Floats, bool]:
    """Each effect's variance, and whether it is the two-way one."""
    two_way = by_cluster + by_item - by_both
    if np.linalg.eigvalsh(two_way).min() > 1e-12 * by_both.max():
        fewer = min(cluster_count, item_count)
        return two_way.diagonal() * fewer / (fewer - 1), True
    one_way = [v.diagonal() * count / (count - 1) for v, count in ((by_cluster, cluster_count), (by_item, item_count))]
    return np.maximum(*one_way), False


@kernel
def _answered_any(scores: Bytes, columns: Flags) -> Flags:
    answered = np.zeros(len(scores), np.bool_)
    for pupil in range(len(scores)):
        for column in range(len(columns)):
            if columns[column] and scores[pupil, column] != MISSING:
                answered[pupil] = True
                break
    return answered


@kernel
def _add_residuals(
    scores: Bytes,
    weights: Floats,
    unit: Floats,
    expected: Floats,
    rows: Integers,
    columns: Integers | None,
    sums: Floats,
) -> None:
    for pupil in range(len(scores)):
        row, weight = np.uint64(rows[pupil]), weights[pupil]
        for slot in range(scores.shape[1]):
            column, score = slot if columns is None else columns[slot], scores[pupil, slot]
            sums[row, column] += weight * (score != MISSING) * (score * unit[slot] - expected[slot])
