"""Ranks, and Spearman's correlation on the rows that each pair shares."""

from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from parity.stats.inputs import Floats
from parity.stats.pearson import correlation

Integers: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True)
class Coded:
    """Columns with their distinct values numbered from 0 upwards. A gap takes the next number."""

    codes: Integers  # columns × rows
    levels: Integers  # the number of distinct values in each column


def code_columns(values: Floats) -> Coded:
    codes = np.empty(values.shape[::-1], dtype=np.int64)
    levels = np.empty(len(codes), dtype=np.int64)
    for j, column in enumerate(values.T):
        order, starts = _runs(column)
        levels[j] = codes[j] = len(starts) - 1
        codes[j, order] = np.repeat(np.arange(levels[j]), np.diff(starts))
    return Coded(codes, levels)


def rank_columns(values: Floats) -> Floats:
    """Ranks from 1 within each column. Ties share their average, and gaps stay gaps."""
    ranks = np.full(values.shape[::-1], np.nan)
    untied = np.arange(1.0, len(values) + 1)
    for column, ranked in zip(values.T, ranks, strict=True):
        order, starts = _runs(column)
        if len(starts) > len(order):
            ranked[order] = untied[: len(order)]
        else:
            ranked[order] = np.repeat((starts[:-1] + starts[1:] + 1) / 2, np.diff(starts))
    return ranks.T


def pairwise_spearman(x: Floats, y: Floats | None = None) -> Floats:
    """Spearman's rho, ranking afresh on each pair's rows.

    Each column is sorted once; ranks on any subset of rows then follow from counting. Columns
    with the same gaps are taken together.
    """
    left = _by_gaps(x)
    pairs = combinations_with_replacement(left, 2) if y is None else product(left, _by_gaps(y))
    result = np.empty((x.shape[1], (x if y is None else y).shape[1]))
    for first, second in pairs:
        rows = np.flatnonzero(first.present & second.present)
        a = _centred_ranks(first.codes, rows)
        b = a if first is second else _centred_ranks(second.codes, rows)
        block = correlation(a @ b.T, np.vecdot(a, a)[:, None], np.vecdot(b, b))
        result[first.columns[:, None], second.columns] = block
        if y is None:
            result[second.columns[:, None], first.columns] = block.T
    return result


@dataclass(frozen=True)
class _SameGaps:
    columns: Integers
    codes: Integers
    present: NDArray[np.bool_]


def _by_gaps(values: Floats) -> list[_SameGaps]:
    codes, present = code_columns(values).codes, np.ascontiguousarray(~np.isnan(values.T))
    patterns: dict[bytes, list[int]] = {}
    for j, pattern in enumerate(np.packbits(present, axis=1)):
        patterns.setdefault(pattern.tobytes(), []).append(j)
    return [_SameGaps(np.array(js), codes[js], present[js[0]]) for js in patterns.values()]


def _centred_ranks(codes: Integers, rows: Integers) -> Floats:
    ranks = np.empty((len(codes), len(rows)))
    for column, ranked in zip(codes, ranks, strict=True):
        chosen = column.take(rows)
        counts = np.bincount(chosen)
        ranked[:] = (counts.cumsum() - (counts + len(rows)) / 2).take(chosen)
    return ranks


def _runs(column: Floats) -> tuple[Integers, Integers]:
    """The rows that have a value in ascending order, and the bounds of each run of equal values."""
    gaps = np.isnan(column)
    # numpy's vectorised sort is not used on an array that holds NaN.
    keys = np.where(gaps, np.inf, column) if gaps.any() else np.ascontiguousarray(column)
    order = keys.argsort()[: len(column) - np.count_nonzero(gaps)]
    ascending = keys.take(order)
    bounds = np.ones(len(order) + 1, dtype=bool)
    bounds[1:-1] = ascending[1:] != ascending[:-1]
    return order, np.flatnonzero(bounds)
