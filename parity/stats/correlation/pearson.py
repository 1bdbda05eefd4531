"""Moments of pairs of columns, by matrix products that keep their digits."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.stats.inputs import Flags, Floats, Integers

# Rows are centred a block at a time, so the table is never copied whole.
BLOCK_ROWS = 2048
# A pair whose variance is a smaller share of its sum of squares has lost two digits to
# cancellation, and is computed again from its own rows.
MIN_VARIANCE_SHARE = 0.01


class Side(NamedTuple):
    """One variable of each pair, on the rows that the pair shares."""

    centre: Floats
    offset: Floats
    """The mean less the centre. Kept apart, they hold a large mean to the digits of its spread."""
    norm: Floats
    """The root of the sum of squared deviations, which unlike the sum cannot overflow."""


class Moments(NamedTuple):
    """For each column of x with each of y. What is the same along an axis has length 1 there."""

    counts: Floats
    x: Side
    y: Side
    cosines: Floats
    """The correlations, but 0 where they are undefined."""

    def correlation(self) -> Floats:
        return np.where((self.x.norm > 0) & (self.y.norm > 0), self.cosines, np.nan)

    def covariance(self) -> Floats:
        divisors = np.where(self.counts > 1, self.counts - 1, np.nan)
        return self.cosines * (self.x.norm * self.y.norm) / divisors


def pearson(x: Floats, y: Floats | None = None) -> Floats:
    """The columns of x against those of y, or of x, on the rows where both are present."""
    return moments(x, y).correlation()


def moments(x: Floats, y: Floats | None = None) -> Moments:
    left = _Columns(x)
    right = left if y is None else _Columns(y)
    products = np.zeros((x.shape[1], right.values.shape[1]))
    # Sums and sums of squares: over all of a column's rows, then those of each incomplete one.
    sums_x = np.zeros((2, x.shape[1], 1 + len(right.incomplete)))
    sums_y = sums_x if y is None else np.zeros((2, y.shape[1], 1 + len(left.incomplete)))
    counts = np.zeros((1 + len(left.incomplete), 1 + len(right.incomplete)))
    for rows in _blocks(len(x)):
        a, missing_a = left.block(rows)
        b, missing_b = (a, missing_a) if y is None else right.block(rows)
        products += a.T @ b
        # A complete row counts alike for every pair, so only the others need indicators.
        partial = np.flatnonzero(missing_a.any(axis=1) | missing_b.any(axis=1))
        chosen = slice(None) if 2 * len(partial) > len(a) else partial
        present_a = _indicators(missing_a[chosen])
        present_b = present_a if y is None else _indicators(missing_b[chosen])
        counts += len(a) - len(present_a)
        counts += _shared(present_a, present_b)
        _add_sums(sums_x, a, chosen, present_b)
        if y is not None:
            _add_sums(sums_y, b, chosen, present_a)

    counts = counts[np.ix_(left.patterns, right.patterns)]
    n = np.maximum(counts, 1)
    (sum_x, squares_x), (sum_y, squares_y) = sums_x[..., right.patterns], sums_y[..., left.patterns]
    spread_x, spread_y = squares_x - sum_x**2 / n, squares_y - sum_y**2 / n.T
    products -= sum_x * sum_y.T / n
    found = Moments(
        counts,
        left.side(sum_x / n, spread_x),
        Side(*(part.T for part in right.side(sum_y / n.T, spread_y))),
        correlation(products, spread_x, spread_y.T, undefined=0),
    )
    lost = spread_x < MIN_VARIANCE_SHARE * squares_x
    lost = lost | (spread_y < MIN_VARIANCE_SHARE * squares_y).T
    return _corrected(found, lost, x, y) if lost.any() else found


def weighted_moments(x: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Covariances and correlations on the rows that each pair shares, divided by their weight."""
    present = ~np.isnan(x)
    centred = np.nan_to_num(x - np.nanmedian(x, axis=0))
    weighted = centred * weights[:, None]
    with np.errstate(invalid="ignore", divide="ignore"):
        totals = (present * weights[:, None]).T @ present
        means = weighted.T @ present / totals
        variances = (weighted * centred).T @ present / totals - means**2
        covariances = weighted.T @ centred / totals - means * means.T
    covariances = (covariances + covariances.T) / 2
    correlations = correlation(covariances, variances, variances.T)
    np.fill_diagonal(correlations, np.rint(correlations.diagonal()))
    return covariances, correlations


def shared_rows(x: Floats, y: Floats | None = None) -> Floats:
    """For each pair of columns, the number of rows where both are present."""
    counts = np.zeros((x.shape[1], (x if y is None else y).shape[1]))
    for rows in _blocks(len(x)):
        a = ~np.isnan(x[rows])
        counts += _shared(a, a if y is None else ~np.isnan(y[rows]))
    return counts


def correlation(
    products: Floats, spread_x: Floats, spread_y: Floats, undefined: float = np.nan
) -> Floats:
    """Products over the root of both spreads, within ±1, where both have any."""
    scale = np.sqrt(np.maximum(spread_x, 0)) * np.sqrt(np.maximum(spread_y, 0))
    if products.ndim and scale.shape == products.shape and (scale > 0).all():
        result: Floats = np.divide(products, scale, out=scale)
    else:
        result = np.full(products.shape, undefined, dtype=float)
        np.divide(products, scale, out=result, where=scale > 0)
    return np.clip(result, -1, 1, out=result)


class _Columns:
    """Columns less their means, in units whose squares neither overflow nor vanish."""

    def __init__(self, values: Floats) -> None:
        self.values = values
        low, high = np.nan_to_num([np.fmin.reduce(values), np.fmax.reduce(values)])
        exponents = np.frexp(np.maximum(np.abs(low), np.abs(high)))[1]
        self._shifts = np.where(np.abs(exponents) > 100, -exponents, 0)
        scaled = self._scaled(values)
        means = scaled.mean(axis=0)
        self.incomplete = np.flatnonzero(np.isnan(means))
        for j in self.incomplete:
            column = scaled[:, j]
            column = column[column == column]
            means[j] = column.sum() / max(len(column), 1)
        # The mean of a constant can differ from it in the last place.
        self._centres = np.clip(means, self._scaled(low), self._scaled(high))
        self.patterns = np.zeros(values.shape[1] if len(self.incomplete) else 1, dtype=np.int64)
        """For each column, which of the indicators that `_indicators` gives marks its rows."""
        self.patterns[self.incomplete] = 1 + np.arange(len(self.incomplete))

    def block(self, rows: slice) -> tuple[Floats, Flags]:
        """Deviations with 0 for missing, and where each incomplete column is missing."""
        centred = self._scaled(self.values[rows]) - self._centres
        if not len(self.incomplete):
            return centred, np.zeros((len(centred), 0), dtype=bool)
        missing = np.isnan(centred)
        np.copyto(centred, 0, where=missing)
        return centred, missing[:, self.incomplete]

    def side(self, offsets: Floats, spreads: Floats) -> Side:
        parts = self._centres[:, None], offsets, np.sqrt(np.maximum(spreads, 0))
        return Side(*(np.ldexp(part, -self._shifts[:, None]) for part in parts))

    def _scaled(self, values: Floats) -> Floats:
        return np.ldexp(values, self._shifts) if self._shifts.any() else values


def _blocks(n: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK_ROWS) for start in range(0, n, BLOCK_ROWS))


def _shared(a: Flags, b: Flags) -> NDArray[np.float32]:
    """Single precision counts a block exactly, in half the time."""
    first = a.astype(np.float32)
    return first.T @ (first if b is a else b.astype(np.float32))


def _indicators(missing: Flags) -> Flags:
    """All rows, then those of each incomplete column."""
    present = np.ones((len(missing), 1 + missing.shape[1]), dtype=bool, order="F")
    present[:, 1:] = ~missing
    return present


def _add_sums(sums: Floats, block: Floats, rows: slice | Integers, present: Flags) -> None:
    """`present` is of the `rows`, and all the others count everywhere. The block is used up."""
    if len(present):
        part, weights = block[rows], present.astype(float)
        sums[0] += part.T @ weights
        sums[1] += np.square(part).T @ weights
    if len(present) < len(block):
        block[rows] = 0
        sums[0] += (block.T @ np.ones(len(block)))[:, None]
        sums[1] += np.einsum("ij,ij->j", block, block)[:, None]


def _corrected(found: Moments, lost: Flags, x: Floats, y: Floats | None) -> Moments:
    """Each lost pair again, centred on the rows that it shares."""
    left, right = (
        Side(*(np.broadcast_to(part, lost.shape).copy() for part in side))
        for side in (found.x, found.y)
    )
    for i in np.flatnonzero(lost.any(axis=1)):
        rows, columns = np.flatnonzero(~np.isnan(x[:, i])), np.flatnonzero(lost[i])
        columns = columns[columns >= i] if y is None else columns
        size = max(1, 64 * BLOCK_ROWS // len(rows))
        for start in range(0, len(columns), size):
            batch = columns[start : start + size]
            others = (x if y is None else y).T[np.ix_(batch, rows)]
            present = ~np.isnan(others)
            (one, a), (other, b) = (_unit_rows(v, present) for v in (x[rows, i], others))
            found.cosines[i, batch] = np.clip(np.vecdot(a, b), -1, 1)
            for whole, part in zip((*left, *right), (*one, *other), strict=True):
                whole[i, batch] = part
            if y is None:
                found.cosines[batch, i] = found.cosines[i, batch]
                for whole, part in zip((*right, *left), (*one, *other), strict=True):
                    whole[batch, i] = part
    return found._replace(x=left, y=right)


def _unit_rows(values: Floats, present: Flags) -> tuple[Side, Floats]:
    """Deviations of length 1. A centre among its own values leaves a constant at exactly 0."""
    centre = np.broadcast_to(values, present.shape)[np.arange(len(present)), present.argmax(axis=1)]
    deviations = np.where(present, values - centre[:, None], 0)
    offset = deviations.sum(axis=1) / present.sum(axis=1)
    deviations -= offset[:, None] * present
    unit = np.abs(deviations).max(axis=1)
    deviations /= np.where(unit, unit, 1)[:, None]
    length = np.linalg.norm(deviations, axis=1)
    return Side(centre, offset, unit * length), deviations / np.maximum(length, 1)[:, None]
