"""Ranks, and Spearman's correlation on the rows that each pair shares."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from parity.progress import tracked
from parity.stats.correlation.pearson import correlation, pearson
from parity.stats.inputs import Flags, Floats, Integers


@dataclass(frozen=True)
class RankCodes:
    """Columns with their distinct values numbered from 0 upwards. Missing takes the next one."""

    codes: Integers  # columns × rows
    levels: Integers  # the number of distinct values in each column


def code_columns(values: Floats) -> RankCodes:
    codes = np.empty(values.shape[::-1], dtype=np.int64)
    levels = np.empty(len(codes), dtype=np.int64)
    for j, column in enumerate(tracked(values.T)):
        order, starts = _runs(column)
        levels[j] = codes[j] = len(starts) - 1
        codes[j, order] = np.repeat(np.arange(levels[j]), np.diff(starts))
    return RankCodes(codes, levels)


def rank_columns(values: Floats) -> Floats:
    """Ranks from 1 within each column. Ties share their average, and missing stays missing."""
    ranks = np.full(values.shape[::-1], np.nan)
    untied = np.arange(1.0, len(values) + 1)
    for column, ranked in zip(tracked(values.T), ranks, strict=True):
        order, starts = _runs(column)
        if len(starts) > len(order):
            ranked[order] = untied[: len(order)]
        else:
            ranked[order] = np.repeat((starts[:-1] + starts[1:] + 1) / 2, np.diff(starts))
    return ranks.T


def spearman(x: Floats, y: Floats | None = None) -> Floats:
    """Spearman's rho, ranking afresh on the rows that each pair shares.

    Each column is sorted once; ranks on any subset of rows then follow from counting. Columns
    with the same missing rows are taken together.
    """
    if not (np.isnan(x).any() or (y is not None and np.isnan(y).any())):
        return pearson(rank_columns(x), None if y is None else rank_columns(y))
    left = code_columns(x)
    right = left if y is None else code_columns(y)
    result = np.full((len(left.levels), len(right.levels)), np.nan)
    waiting = np.ones(len(right.levels), dtype=bool)
    for group, present in tracked(_by_missing(x)):
        rows, columns = np.flatnonzero(present), np.flatnonzero(waiting)
        others = RankCodes(right.codes[columns].take(rows, axis=1), right.levels[columns])
        block = _against(left.codes[group].take(rows, axis=1), others)
        result[np.ix_(group, columns)] = block
        if y is None:
            result[np.ix_(columns, group)] = block.T
            waiting[group] = False
    return result


def batches(columns: Integers, rows: int) -> Iterator[Integers]:
    """Columns are taken together, as many as stay in the processor's cache."""
    size = max(1, 2**15 // rows)
    return (columns[start : start + size] for start in range(0, len(columns), size))


def _by_missing(values: Floats) -> list[tuple[Integers, Flags]]:
    """Columns that have the same two or more rows, and those rows; the fewest rows first."""
    present = ~np.isnan(values.T)
    counts, packed = present.sum(axis=1), np.packbits(present, axis=1)
    patterns: dict[bytes, list[int]] = {}
    for j in np.argsort(counts, kind="stable"):
        if counts[j] > 1:
            patterns.setdefault(packed[j].tobytes(), []).append(int(j))
    return [(np.array(group), present[group[0]]) for group in patterns.values()]


def _against(codes: Integers, others: RankCodes) -> Floats:
    """Complete columns against any columns."""
    present = others.codes != others.levels[:, None]
    whole = present.all(axis=1)
    result = np.empty((len(codes), len(whole)))
    a, b = _centred_ranks(codes), _centred_ranks(others.codes[whole])
    result[:, whole] = correlation(a @ b.T, np.vecdot(a, a)[:, None], np.vecdot(b, b))
    for batch in batches(np.flatnonzero(~whole), codes.shape[1]):
        b = _centred_ranks(others.codes[batch], present[batch])
        for i, column in enumerate(codes):
            a = _centred_ranks(column, present[batch])
            result[i, batch] = correlation(np.vecdot(a, b), np.vecdot(a, a), np.vecdot(b, b))
    return result


def _centred_ranks(codes: Integers, present: Flags | None = None) -> Floats:
    """Each row's ranks less their mean, among the places that are present, and 0 elsewhere."""
    cells = codes + 1 if present is None else (codes + 1) * present
    width = int(cells.max(initial=0)) + 1
    cells += width * np.arange(len(cells))[:, None]
    counts = np.bincount(cells.ravel(), minlength=width * len(cells)).reshape(-1, width)
    counts[:, 0] = 0
    through = counts.cumsum(axis=1)
    ranks = (2 * through - counts - through[:, -1:]) / 2
    ranks[:, 0] = 0
    centred: Floats = ranks.take(cells)
    return centred


def _runs(column: Floats) -> tuple[Integers, Integers]:
    """The rows that have a value in ascending order, and the bounds of each run of equal values."""
    missing = np.isnan(column)
    # numpy's vectorised sort is not used on an array that holds NaN.
    keys = np.where(missing, np.inf, column) if missing.any() else np.ascontiguousarray(column)
    order = keys.argsort()[: len(column) - np.count_nonzero(missing)]
    ascending = keys.take(order)
    bounds = np.ones(len(order) + 1, dtype=bool)
    bounds[1:-1] = ascending[1:] != ascending[:-1]
    return order, np.flatnonzero(bounds)
