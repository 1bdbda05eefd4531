"""Kendall's tau-b: from contingency tables where values are few, otherwise in n log n."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from parity.progress import tracked
from parity.stats.correlation.pearson import correlation
from parity.stats.correlation.ranks import RankCodes, batches, code_columns
from parity.stats.inputs import Floats, Integers


class PairCounts(NamedTuple):
    """How the pairs of cases fall, for each of several pairs of variables."""

    concordant: Floats
    discordant: Floats
    untied_x: Floats
    untied_y: Floats

    @property
    def excess(self) -> Floats:
        return self.concordant - self.discordant

    def tau_b(self) -> Floats:
        return correlation(self.excess, self.untied_x, self.untied_y)


def kendall(
    x: Floats, y: Floats | None = None, measure: Callable[[PairCounts], Floats] = PairCounts.tau_b
) -> Floats:
    """Tau-b, or another measure, of each pair of columns, on the rows where both are present."""
    left = code_columns(x)
    right = left if y is None else code_columns(y)
    result = np.empty((len(left.levels), len(right.levels)))
    for i, (codes, levels) in enumerate(zip(tracked(left.codes), left.levels, strict=True)):
        others = np.arange(i if y is None else 0, len(right.levels))
        for batch, counts in count_pairs(codes, int(levels), right, others):
            result[i, batch] = measure(counts)
        if y is None:
            result[i:, i] = result[i, i:]
    return result


def count_pairs(
    codes: Integers, levels: int, table: RankCodes, columns: Integers
) -> Iterator[tuple[Integers, PairCounts]]:
    """One coded column against some columns of a table, in batches."""
    few = (levels + 1) * (table.levels[columns] + 1) <= 2 * len(codes)
    for count, chosen in ((_by_tables, columns[few]), (_by_sorting, columns[~few])):
        for batch in batches(chosen, len(codes)):
            yield batch, count(codes, levels, RankCodes(table.codes[batch], table.levels[batch]))


def table_pairs(tables: Floats) -> PairCounts:
    """The counts for a stack of contingency tables whose rows and columns ascend."""
    above = tables.cumsum(axis=1) - tables
    up_to_column = above.cumsum(axis=2)
    n = tables.sum(axis=(1, 2))
    return PairCounts(
        concordant=(tables * (up_to_column - above)).sum(axis=(1, 2)),
        discordant=(tables * (up_to_column[:, :, -1:] - up_to_column)).sum(axis=(1, 2)),
        untied_x=(n**2 - (tables.sum(axis=2) ** 2).sum(axis=1)) / 2,
        untied_y=(n**2 - (tables.sum(axis=1) ** 2).sum(axis=1)) / 2,
    )


def cross_tables(x: Integers, levels: int, y: RankCodes, weights: Floats | None = None) -> Floats:
    """The contingency table of x with each column of y, padded with zeros to one width."""
    count, height, width = len(y.levels), levels + 1, int(y.levels.max()) + 1
    cells = y.codes + x * width
    cells += np.arange(count)[:, None] * height * width
    weights = None if weights is None else np.tile(weights, count)
    tables = np.bincount(cells.ravel(), weights, minlength=count * height * width)
    tables = tables.reshape(count, height, width)
    tables[np.arange(count), :, y.levels] = 0
    return tables[:, :-1, :-1].astype(float)


def _by_tables(x: Integers, levels: int, y: RankCodes) -> PairCounts:
    return table_pairs(cross_tables(x, levels, y))


def _by_sorting(x: Integers, levels: int, y: RankCodes) -> PairCounts:
    """Knight's method: sort by x and then y; the inversions left in y are the discordant pairs.

    Incomplete rows, and padding up to a power of two, take the top code in both variables, so
    they sort last and invert nothing.
    """
    bits = len(x).bit_length()
    top = (1 << bits) - 1
    positions = np.arange(top + 1)
    complete = (x != levels) & (y.codes != y.levels[:, None])
    keys = np.full((len(y.levels), top + 1), top << bits | top)
    np.copyto(keys[:, : len(x)], x << bits | y.codes, where=complete)
    keys.sort(axis=1)
    by_y = (keys & top) << bits | positions
    by_y.sort(axis=1)

    n = complete.sum(axis=1)
    # Leave out the pairs that a top-coded row makes with a complete one.
    untied_x, untied_y, untied_either = (
        _unequal_pairs(ascending) - n * (top + 1 - n)
        for ascending in (keys >> bits, by_y >> bits, keys)
    )
    discordant = _inversions(by_y & top)
    concordant = untied_x + untied_y - untied_either - discordant
    return PairCounts(*np.array([concordant, discordant, untied_x, untied_y], dtype=float))


def _unequal_pairs(ascending: Integers) -> Integers:
    """In a sorted row, the values below one are as many as the position where its run starts."""
    starts = (ascending[:, 1:] != ascending[:, :-1]) * np.arange(1, ascending.shape[1])
    pairs: Integers = np.maximum.accumulate(starts, axis=1).sum(axis=1)
    return pairs


def _inversions(permutations: Integers) -> Integers:
    """Count inversions in each row, a permutation of 0 to 2ᵇ − 1, by a radix pass for each bit.

    Before a pass, values that agree in all higher bits lie together in their first order, and half
    of each such group has the bit clear. Every step that those stand behind the front of their
    group is one inversion.
    """
    count, size = permutations.shape
    values = permutations.astype(np.int32)
    total = np.zeros(count, dtype=np.int64)
    half = size // 2
    while half:
        clear = (values & half) == 0
        low, high = (np.flatnonzero(side).reshape(count, -1) for side in (clear, ~clear))
        total += (low & (2 * half - 1)).sum(axis=1) - size * (half - 1) // 4
        values = np.hstack([values.take(low), values.take(high)])
        half //= 2
    return total
