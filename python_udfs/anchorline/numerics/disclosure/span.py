"""Everything that sums and differences of the published groups reveal.

A group is a 0/1 vector over the cohort's cells, and a reader can form any linear combination of the published ones.
A combination isolates the pupils of the cells where it is not zero. `Span` takes a group only if no combination would
then isolate fewer pupils than the minimum. Langsrud (2024) also suppresses cells by Gaussian elimination.

Cells that no group has told apart yet are one *block*. The span is held as its *checks*: a sparse basis of the vectors
over blocks that are orthogonal to every published group. A vector can be formed exactly when it passes every check.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

Sparse = dict[int, int]  # the non-zero coefficients, by block or by check
Step = tuple[Sparse, Sparse]  # a check, and how much of it each check loses

# Arithmetic modulo a large prime is exact, and its numbers do not grow.
_PRIME = 2**61 - 1
# Finding the lightest combination is NP-hard. A group that this many tries cannot prove safe is hidden.
_TRIES = 300
# Coefficients handled in all. Ordinary groupings of a national cohort need under a thousandth of this.
_WORK = 30_000_000


class TooEntangled(Exception):
    """The groupings cross so finely that judging them all would take hours."""


class Span:
    def __init__(self, counts: Sequence[int], minimum: int) -> None:
        """`counts` are the pupils in each cell. Groups list only cells that have some."""
        self._counts = counts
        self._minimum = minimum
        self._block_of = [0] * len(counts)
        self._pupils = [sum(counts)]
        self._checks: dict[int, Sparse] = {0: {0: 1}}
        self._checks_of: list[set[int]] = [{0}]
        self._tries_left = 0
        self._work_left = _WORK

    def add(self, cells: Iterable[int]) -> None:
        if failures := self._failures(self._blocks(cells)):
            self._include(failures)

    def add_if_safe(self, cells: Iterable[int]) -> bool:
        failures = self._failures(self._blocks(cells))
        if not failures:
            return True
        self._tries_left = _TRIES
        if self._can_be_matched(failures, [], self._minimum - 1, frozenset()):
            return False
        self._include(failures)
        return True

    def forbid(self, cells: Iterable[int]) -> None:
        """Keep this group out of the span, however large it is."""
        # With the group plus a too-small imaginary block in the span, forming the group would isolate that block.
        imaginary = self._new_block(self._minimum - 1, {})
        self._include(self._failures([*self._blocks(cells), imaginary]))

    def _blocks(self, cells: Iterable[int]) -> list[int]:
        """The blocks that make up these cells, after splitting those that lie only partly among them."""
        parts = defaultdict(list)
        for cell in cells:
            parts[self._block_of[cell]].append(cell)
        blocks = []
        for block, inside in parts.items():
            pupils = sum(map(self._counts.__getitem__, inside))
            if pupils < self._pupils[block]:
                self._pupils[block] -= pupils
                block = self._new_block(pupils, {block: _PRIME - 1})
                for cell in inside:
                    self._block_of[cell] = block
            blocks.append(block)
        return blocks

    def _new_block(self, pupils: int, rest_of_check: Sparse) -> int:
        block = len(self._pupils)
        self._pupils.append(pupils)
        self._checks[block] = {block: 1, **rest_of_check}
        self._checks_of.append({block})
        for other in rest_of_check:
            self._checks_of[other].add(block)
        return block

    def _failures(self, blocks: Iterable[int]) -> dict[int, int]:
        """By how much a group fails each check that it does not pass."""
        totals: dict[int, int] = defaultdict(int)
        for block in blocks:
            for number in self._checks_of[block]:
                totals[number] += self._checks[number][block]
        return {number: total % _PRIME for number, total in totals.items() if total % _PRIME}

    def _include(self, failures: dict[int, int]) -> None:
        """One step of Gaussian elimination: spend one failed check on making the group pass the others."""
        # The spent check enters all the others, so it should be short and of large blocks.
        spent = min(
            failures, key=lambda n: (len(self._checks[n]), -min(map(self._pupils.__getitem__, self._checks[n])))
        )
        pivot = self._checks.pop(spent)
        inverse = _inverse(failures.pop(spent))
        for block in pivot:
            self._checks_of[block].discard(spent)
        for number, failure in failures.items():
            check = self._checks[number] = self._subtract(self._checks[number], failure * inverse, pivot)
            for block in pivot:
                if block in check:
                    self._checks_of[block].add(number)
                else:
                    self._checks_of[block].discard(number)

    def _can_be_matched(self, failures: Sparse, steps: list[Step], budget: int, barred: frozenset[int]) -> bool:
        """Whether some vector over at most `budget` pupils fails the checks just as the group does.

        Such a vector is the group plus a combination of published ones. It must use a block of every failed check, so
        the search branches on the blocks of one check. `steps` are the eliminations of the blocks chosen so
        far, applied only to the checks that get looked at. `barred` blocks were tried on another branch.
        """
        if not failures:
            return True
        choices = {}
        unspent: dict[int, int] = {}
        least_needed = 0
        for number in failures:
            check = self._check_after(steps, number)
            choices[number] = blocks = [b for b in check if self._pupils[b] <= budget and b not in barred]
            # Each check claims pupils from all its blocks, and no pupil is claimed twice.
            claim = min([unspent.setdefault(b, self._pupils[b]) for b in blocks], default=budget + 1)
            least_needed += claim
            if least_needed > budget:
                return False
            for block in blocks:
                unspent[block] -= claim
        self._tries_left -= 1
        if self._tries_left < 0:
            return True
        narrowest = min(choices, key=lambda number: len(choices[number]))
        check = self._check_after(steps, narrowest)
        for block in sorted(choices[narrowest], key=self._pupils.__getitem__):
            # The block takes whatever value this check needs, and so leaves all the others.
            inverse = _inverse(check[block])
            pivot = {other: coefficient * inverse % _PRIME for other, coefficient in check.items()}
            shares = self._shares_after(steps, block)
            left = self._subtract(failures, failures[narrowest] * inverse % _PRIME, shares)
            if self._can_be_matched(left, [*steps, (pivot, shares)], budget - self._pupils[block], barred):
                return True
            barred |= {block}
        return False

    def _check_after(self, steps: list[Step], number: int) -> Sparse:
        check = self._checks[number]
        for pivot, shares in steps:
            if number in shares:
                check = self._subtract(check, shares[number], pivot)
        return check

    def _shares_after(self, steps: list[Step], block: int) -> Sparse:
        """The block's coefficient in each check that has it."""
        shares = {number: self._checks[number][block] for number in self._checks_of[block]}
        for pivot, earlier_shares in steps:
            if block in pivot:
                shares = self._subtract(shares, pivot[block], earlier_shares)
        return shares

    def _subtract(self, vector: Sparse, factor: int, other: Sparse) -> Sparse:
        self._work_left -= len(vector) + len(other)
        if self._work_left < 0:
            raise TooEntangled
        difference = dict(vector)
        for key, coefficient in other.items():
            if value := (difference.pop(key, 0) - factor * coefficient) % _PRIME:
                difference[key] = value
        return difference


def _inverse(value: int) -> int:
    return value if value in (1, _PRIME - 1) else pow(value, -1, _PRIME)
