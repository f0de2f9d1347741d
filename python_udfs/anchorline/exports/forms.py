"""Infers forms from which items pupils answered, for exports without a form column.

Pupils are split again and again on a *block*: items that many lack altogether, while hardly anyone lacks nearly all
of them. A design leaves that gap. Skipped items and unreached ends do not, so they stay blanks inside a form.
"""

import numpy as np
import pyarrow as pa

from anchorline.exports.sheet import Indices, Mask

_RARE_SHARE = 0.02
_SMALLEST_BLOCK = 3
_FEWEST_PUPILS = 3
_SEARCHED_PATTERNS = 3000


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


def _split(patterns: Mask, counts: Indices) -> Mask | None:
    """Which patterns have the clearest block, or None if they are all one form."""
    patterns = patterns[:, patterns.any(axis=0) & ~patterns.all(axis=0)]
    if not patterns.size:
        return None
    searched = _sample(counts)
    block = _clearest_block(patterns[searched > 0].astype(np.float32), searched[searched > 0].astype(np.float32))
    if block is not None:
        return np.asarray(patterns[:, block].any(axis=1))
    # A few stray answers must not turn an item into a blank for everyone else.
    is_rare = searched[searched > 0] @ patterns[searched > 0] < _RARE_SHARE * searched.sum()
    has_rare = np.asarray(patterns[:, is_rare].any(axis=1))
    return has_rare if 0 < counts[has_rare].sum() < counts.sum() / 2 else None


def _sample(counts: Indices) -> Indices:
    """The counts of the patterns among evenly spaced pupils, if there are too many patterns to search."""
    if len(counts) <= _SEARCHED_PATTERNS:
        return counts
    return np.diff(counts.cumsum() * _SEARCHED_PATTERNS // counts.sum(), prepend=0)


def _clearest_block(patterns: np.ndarray, counts: np.ndarray) -> Mask | None:
    total = counts.sum()
    both = (patterns.T * counts) @ patterns
    answered = both.diagonal()[:, None]
    share_with = both / np.maximum(answered, 1)
    share_without = (answered.T - both) / np.maximum(total - answered, 1)
    # Row j: the items that go missing when item j does.
    blocks = share_without < 0.75 * share_with
    # An item that stands in place of another is by design, however small the block.
    has_alternative = ((both == 0) & (share_without > 0.5) & (answered * answered.T > 10 * total)).any(axis=1)

    sizes = blocks.sum(axis=1)
    answered_in_block = patterns @ blocks.T.astype(np.float32)
    lacking = counts @ (answered_in_block == 0)
    nearly_lacking = counts @ (answered_in_block <= np.maximum(1, sizes / 4)) - lacking
    nearly_lacking[sizes < _SMALLEST_BLOCK] = 0
    is_clear = (
        ((sizes >= _SMALLEST_BLOCK) | has_alternative)
        & (lacking >= max(_FEWEST_PUPILS, _RARE_SHARE * total))
        & (lacking < total)
        & (nearly_lacking <= 0.2 * lacking)
    )
    if not is_clear.any():
        return None
    clarity = np.where(is_clear, np.minimum(sizes, 10) * lacking / (lacking + 50 * nearly_lacking + 1), -1)
    return blocks[clarity.argmax()]
