"""Infers forms from which items pupils answered, for exports without a form column.

Pupils are split again and again on a *block*: items that many lack altogether, while hardly anyone lacks all but
one of them. A design leaves that gap. Skipped items and unreached ends do not, so they stay blanks inside a form.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from anchorline.exports.sheet import Indices, Mask, rows_by_number

_RARE_SHARE = 0.02
_SMALLEST_BLOCK = 3
_FEWEST_PUPILS = 3
_GAP_RATIO = 0.35
_WEAKER_SDS = 0.3
_SPECIAL_FORM_SHARE = 0.05
_SEARCHED_PATTERNS = 3000
_SAMPLED_PUPILS = 1000
_FEWEST_OWN_TESTS = 30
_LEAST_ANSWERED = 0.4  # of a fixed form
_LARGE_BANK = 200
_COMPANION_SHARE = 0.6


def some_of(pupils: Indices) -> Indices:
    """Enough for `is_adaptive`."""
    return pupils[:: len(pupils) // _SAMPLED_PUPILS + 1]


def is_adaptive(is_given: Mask, blanks: str | None = None) -> bool:
    """Whether each pupil had a test of their own, from (items, pupils)."""
    is_given = is_given[is_given.any(axis=1)]
    lengths = is_given.sum(axis=0)
    if len(lengths) < _FEWEST_OWN_TESTS:
        return False
    # Most tests are equally long, and yet they differ. Skipping cannot do that.
    usual = is_given[:, lengths == np.bincount(lengths).argmax()]
    if 2 * usual.shape[1] > len(lengths):
        return len(_distinct_patterns(usual)[0]) >= max(_FEWEST_OWN_TESTS, usual.shape[1] / 4)
    if lengths.mean() > _LEAST_ANSWERED * len(is_given):
        return False
    # Or, in a large bank, the typical item has no companion that comes with it.
    if len(is_given) > _LARGE_BANK:
        given = sparse.csr_array(is_given, dtype=np.int32)
        exposures, together = given.sum(axis=1), given @ given.T
        together.setdiag(0)
        if np.median((together.max(axis=1).toarray() / exposures).repeat(exposures)) < _COMPANION_SHARE:
            return True
    # Or any forms would be mostly blanks, and nobody has said that pupils skip.
    forms = infer_forms(is_given)
    cells = sum(is_given[:, rows].any(axis=1).sum() * len(rows) for rows in rows_by_number(forms, forms.max() + 1))
    return blanks != "wrong" and bool(lengths.sum() < _LEAST_ANSWERED * cells)


def infer_forms(is_given: Mask) -> Indices:
    """Each pupil's form from (items, pupils), numbered from the largest form, whatever the pupils' order."""
    patterns, pattern_of_pupil = _distinct_patterns(is_given)
    counts = np.bincount(pattern_of_pupil)
    forms, unsplit = [], [np.arange(len(patterns))]
    while unsplit:
        members = unsplit.pop()
        has_block = _split(patterns[members], counts[members])
        if has_block is None:
            forms.append(members)
        else:
            unsplit += [members[has_block], members[~has_block]]
    form_of_pattern = np.empty(len(patterns), np.int32)
    for number, members in enumerate(sorted(forms, key=lambda members: -counts[members].sum())):
        form_of_pattern[members] = number
    return form_of_pattern[pattern_of_pupil]


def merge_unfinished(forms: Indices, is_given: Mask, scores: NDArray[np.uint8]) -> Indices:
    """Weak pupils who all gave up before the last part of a form have left blanks in it, not sat a shorter one.

    A design gives its forms out regardless of ability, and a form with extra anchors is the smaller group.
    The exception is a short form for a few pupils with special needs, as PISA has.
    """
    members = rows_by_number(forms, forms.max() + 1)
    items = np.array([is_given.take(rows, axis=1).any(axis=1) for rows in members])
    sizes = np.bincount(forms)
    is_within = (items.astype(np.float32) @ ~items.T == 0) & (sizes[:, None] < 1.1 * sizes)
    is_within[sizes < _SPECIAL_FORM_SHARE * len(forms)] = False
    np.fill_diagonal(is_within, False)

    def mean_scores(form: int, on_items: Mask) -> NDArray[np.float64]:
        chosen = np.ix_(on_items, members[form])
        return scores[chosen].sum(axis=0) / np.maximum(1, is_given[chosen].sum(axis=0))

    merged = np.arange(len(members))
    for short in np.argsort(-items.sum(axis=1), kind="stable"):
        if is_within[short].any():
            full = is_within[short].argmax()
            own, others = mean_scores(short, items[short]), mean_scores(full, items[short])
            gap = (others.mean() - own.mean()) / max(np.r_[own, others].std(), 1e-9)
            if gap > max(_WEAKER_SDS, 4 * np.sqrt(1 / len(own) + 1 / len(others))):
                merged[short] = merged[full]
    return np.unique(merged, return_inverse=True)[1][forms]


def _distinct_patterns(is_given: Mask) -> tuple[Mask, Indices]:
    bits = np.zeros((-(-len(is_given) // 8), is_given.shape[1]), np.uint8)
    for item, row in enumerate(is_given):
        bits[item // 8] |= row.view(np.uint8) * np.uint8(128 >> item % 8)
    width, pupil_count = bits.shape
    packed = pa.Array.from_buffers(pa.binary(width), pupil_count, [None, pa.py_buffer(bits.T.tobytes())])
    coded = packed.dictionary_encode()
    distinct = np.frombuffer(coded.dictionary.buffers()[1], f"V{width}", len(coded.dictionary))
    ordered, ranks = np.unique(distinct, return_inverse=True)
    patterns = np.unpackbits(ordered.view(np.uint8).reshape(-1, width), axis=1, count=len(is_given))
    return patterns.view(bool), ranks[coded.indices.to_numpy()]


def _as_keys(bits: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(bits).view(f"V{bits.shape[1]}").ravel()


def _split(patterns: Mask, counts: Indices) -> Mask | None:
    """Which patterns have the clearest block, or None if they are all one form."""
    if len(patterns) == 1:
        return None
    sampled = _sample(counts)
    searched, weights = patterns[sampled > 0].astype(np.float32), sampled[sampled > 0].astype(np.float32)
    answered = weights @ searched
    varies = (answered > 0) & (answered < weights.sum())
    if varies.any() and (block := _clearest_block(searched[:, varies], weights)) is not None:
        return np.asarray(patterns[:, np.flatnonzero(varies)[block]].any(axis=1))
    # A few stray answers must not turn an item into a blank for everyone else.
    has_rare = np.asarray(patterns[:, answered < _RARE_SHARE * answered.max()].any(axis=1))
    return has_rare if 0 < counts[has_rare].sum() < counts.sum() / 2 else None


def _sample(counts: Indices) -> Indices:
    """The counts of the patterns among evenly spaced pupils, if there are too many patterns to search."""
    if len(counts) <= _SEARCHED_PATTERNS:
        return counts
    return np.diff(counts.cumsum() * _SEARCHED_PATTERNS // counts.sum(), prepend=0)


def _candidate_blocks(patterns: np.ndarray, counts: np.ndarray) -> tuple[Mask, Mask]:
    """(blocks, items), and which blocks stand in place of some other item."""
    total = counts.sum()
    both = (patterns.T * counts) @ patterns
    answered = both.diagonal()[:, None]
    share_with = both / answered
    share_without = (answered.T - both) / (total - answered)
    # For each item, those that go missing when it does: more or less surely, since skipping blurs that.
    blocks = np.concatenate([share_without < ratio * share_with for ratio in (0.25, 0.5, 0.75)])
    has_alternative = ((both == 0) & (share_without > 0.5) & (answered * answered.T > 10 * total)).any(axis=1)
    distinct = np.unique(_as_keys(np.packbits(blocks, axis=1)), return_index=True)[1]
    return blocks[distinct], has_alternative[distinct % len(both)]


def _clearest_block(patterns: np.ndarray, counts: np.ndarray) -> Mask | None:
    blocks, has_alternative = _candidate_blocks(patterns, counts)
    total, sizes = counts.sum(), blocks.sum(axis=1)
    answered_in_block = patterns @ blocks.T.astype(np.float32)
    lacks_block = (answered_in_block == 0) * counts[:, None]
    lacking = lacks_block.sum(axis=0)

    # Those who stopped earlier lack the block too. Count only those who answered the next likeliest item to go.
    also_answered = lacks_block.T @ patterns
    goes_too = (also_answered > 0) & (also_answered * total < 0.9 * np.outer(lacking, counts @ patterns))
    exactly_lacking = np.where(goes_too, also_answered, lacking[:, None]).min(axis=1)

    nearly_lacking = counts @ (answered_in_block == 1)
    is_held_whole = nearly_lacking <= _GAP_RATIO * (total - lacking)
    # Among few pupils, unreached ends can leave a gap by chance.
    nearly_lacking += np.minimum(3, counts @ (answered_in_block < sizes) - lacking)
    is_gap = is_held_whole & (nearly_lacking <= _GAP_RATIO * exactly_lacking)
    is_common = lacking >= max(_FEWEST_PUPILS, _RARE_SHARE * total)
    is_clear = np.where(sizes < _SMALLEST_BLOCK, has_alternative, is_gap) & is_common & (lacking < total)
    clarity = np.minimum(sizes, 10) * exactly_lacking / (exactly_lacking + 50 * nearly_lacking + 1)
    return blocks[np.where(is_clear, clarity, -1).argmax()] if is_clear.any() else None
