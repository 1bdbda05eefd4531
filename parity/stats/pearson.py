"""Pearson correlations of arrays, by matrix products that keep their digits."""

from collections.abc import Iterator

import numpy as np

from parity.stats.inputs import Floats

# Rows are centred a block at a time, so the table is never copied whole.
BLOCK_ROWS = 2048
# A pair whose variance is a smaller share of its sum of squares has lost two digits to
# cancellation, and is computed again from its own rows.
LEAST_VARIANCE_SHARE = 0.01


def pearson(x: Floats, y: Floats | None = None) -> Floats:
    """The columns of x against those of y, or of x. A gap or a constant gives NaN."""
    left = _Centred(x, skip_gaps=False)
    right = left if y is None else _Centred(y, skip_gaps=False)
    products = np.zeros((left.width, right.width))
    sums_x, sums_y = np.zeros(left.width), np.zeros(right.width)
    squares_x, squares_y = np.zeros(left.width), np.zeros(right.width)
    for rows in _blocks(len(x)):
        a = left.block(rows)
        b = a if y is None else right.block(rows)
        products += a.T @ b
        sums_x += a.sum(axis=0)
        if y is not None:
            sums_y += b.sum(axis=0)
            squares_x += np.einsum("ij,ij->j", a, a)
            squares_y += np.einsum("ij,ij->j", b, b)
    if y is None:
        sums_y, squares_x, squares_y = sums_x, products.diagonal(), products.diagonal()
    # The sums would be zero but for the rounding of the means, which they put right.
    n = len(x)
    return correlation(
        products - np.outer(sums_x, sums_y) / n,
        (squares_x - sums_x**2 / n)[:, None],
        squares_y - sums_y**2 / n,
    )


def pairwise_pearson(x: Floats, y: Floats | None = None) -> Floats:
    """Each pair of columns on the rows where both are present."""
    left = _Centred(x, skip_gaps=True)
    right = left if y is None else _Centred(y, skip_gaps=True)
    products = np.zeros((left.width, right.width))
    moments_x = np.zeros((2, left.width, right.width))
    moments_y = moments_x if y is None else np.zeros((2, right.width, left.width))
    for rows in _blocks(len(x)):
        a, present_a = _zero_gaps(left.block(rows))
        b, present_b = (a, present_a) if y is None else _zero_gaps(right.block(rows))
        products += a.T @ b
        _add_moments(moments_x, a, present_b)
        if y is not None:
            _add_moments(moments_y, b, present_a)
    counts = shared_rows(x, y)
    n = np.maximum(counts, 1)
    (sums_x, squares_x), (sums_y, squares_y) = moments_x, moments_y.transpose(0, 2, 1)
    spread_x, spread_y = squares_x - sums_x**2 / n, squares_y - sums_y**2 / n
    result = correlation(products - sums_x * sums_y / n, spread_x, spread_y)
    result[counts < 2] = np.nan

    doubtful = (spread_x <= LEAST_VARIANCE_SHARE * squares_x) | (
        spread_y <= LEAST_VARIANCE_SHARE * squares_y
    )
    doubtful &= (counts > 1) & np.outer(left.varies, right.varies)
    if y is None:
        doubtful = np.triu(doubtful)
    for i in np.flatnonzero(doubtful.any(axis=1)):
        columns = np.flatnonzero(doubtful[i])
        for batch in np.array_split(columns, min(len(columns), 1 + len(columns) * len(x) // 2**20)):
            result[i, batch] = _on_own_rows(x[:, [i]], right.values[:, batch])
        if y is None:
            result[columns, i] = result[i, columns]
    return result


def shared_rows(x: Floats, y: Floats | None = None) -> Floats:
    """For each pair of columns, the number of rows where both are present."""
    counts = np.zeros((x.shape[1], (x if y is None else y).shape[1]))
    for rows in _blocks(len(x)):
        # Single precision counts a block exactly, in half the time.
        a = (x[rows] == x[rows]).astype(np.float32)
        b = a if y is None else (y[rows] == y[rows]).astype(np.float32)
        counts += a.T @ b
    return counts


def correlation(products: Floats, spread_x: Floats, spread_y: Floats) -> Floats:
    """Products over the root of both spreads, within ±1, and NaN where either has no spread."""
    scale = np.sqrt(np.maximum(spread_x, 0)) * np.sqrt(np.maximum(spread_y, 0))
    result = np.divide(products, scale, out=np.full(products.shape, np.nan), where=scale > 0)
    return np.clip(result, -1, 1, out=result)


class _Centred:
    """Columns less their means, in units whose squares neither overflow nor vanish."""

    def __init__(self, values: Floats, skip_gaps: bool) -> None:
        self.values = values
        self.width: int = values.shape[1]
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        self.varies = low < high
        exponents = np.frexp(np.fmax(np.abs(low), np.abs(high)))[1]
        self._shifts = np.where(np.abs(exponents) > 100, -exponents, 0)
        scaled = self._scaled(values)
        means = scaled.mean(axis=0)
        if skip_gaps:
            for j in np.flatnonzero(np.isnan(means) & self.varies):
                column = scaled[:, j]
                means[j] = column[column == column].mean()
        # The mean of a constant can differ from it in the last place.
        self._centres = np.where(self.varies, means, self._scaled(np.nan_to_num(low)))

    def block(self, rows: slice) -> Floats:
        centred: Floats = self._scaled(self.values[rows]) - self._centres
        return centred

    def _scaled(self, values: Floats) -> Floats:
        return np.ldexp(values, self._shifts) if self._shifts.any() else values


def _blocks(n: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK_ROWS) for start in range(0, n, BLOCK_ROWS))


def _zero_gaps(block: Floats) -> tuple[Floats, Floats]:
    gaps = np.isnan(block)
    np.copyto(block, 0, where=gaps)
    return block, (~gaps).astype(float)


def _add_moments(moments: Floats, block: Floats, present: Floats) -> None:
    """Add each column's sum and sum of squares over the rows that each other column has."""
    moments[0] += block.T @ present
    moments[1] += (block * block).T @ present


def _on_own_rows(column: Floats, others: Floats) -> Floats:
    """One column against several, each pair centred on the rows that it shares."""
    gaps = np.isnan(column) | np.isnan(others)
    a, b = (
        _zero_gaps(_Centred(np.where(gaps, np.nan, side), skip_gaps=True).block(slice(None)))[0]
        for side in (column, others)
    )
    n = (~gaps).sum(axis=0)

    def moment(u: Floats, v: Floats) -> Floats:
        about_means: Floats = (u * v).sum(axis=0) - u.sum(axis=0) * v.sum(axis=0) / n
        return about_means

    return correlation(moment(a, b), moment(a, a), moment(b, b))
