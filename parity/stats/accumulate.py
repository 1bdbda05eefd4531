"""Pairwise correlations of a table that is seen one batch of rows at a time."""

import numpy as np

from parity.stats.correlation.pearson import Moments, Side, moments
from parity.stats.inputs import Floats, Integers


class PairwiseMoments:
    """Counts, means and correlations of `width` columns, with NaN for missing.

    Every pair keeps its own means, and batches are pooled by the updates of Chan, Golub and
    LeVeque, so the order and size of the batches change nothing but the last digits.

    Attributes
    ----------
    counts : ndarray
        The rows that each pair shares.
    means : ndarray
        The mean of each column.

    References
    ----------
    Chan, T. F., Golub, G. H. and LeVeque, R. J. (1983). Algorithms for computing the sample
    variance. The American Statistician, 37, 242-247.

    Examples
    --------
    >>> import parity
    >>> import numpy as np
    >>> from parity.stats.accumulate import PairwiseMoments
    >>> sums = PairwiseMoments(2)
    >>> sums.add(np.array([[1.0, 2], [2, 1]]))
    >>> sums.add(np.array([[3.0, 6], [4, 7]]))
    >>> sums.means.tolist()
    [2.5, 4.0]
    """

    def __init__(self, width: int) -> None:
        self._shape = width, width
        nothing = np.zeros((1, 1))
        side = Side(nothing, nothing, nothing)
        self._moments = Moments(nothing, side, side, nothing)

    def add(self, batch: Floats) -> None:
        """Take in some rows."""
        if len(batch):
            self._moments = _pooled(self._moments, moments(batch))

    def merge(self, other: "PairwiseMoments") -> None:
        """Take in all the rows that `other` has seen."""
        self._moments = _pooled(self._moments, other._moments)

    @property
    def counts(self) -> Integers:
        """The rows that each pair shares."""
        return self._full(self._moments.counts).astype(np.int64)

    @property
    def means(self) -> Floats:
        counts, side = self._moments.counts, self._moments.x
        return self._full(np.where(counts > 0, side.centre + side.offset, np.nan)).diagonal().copy()

    def sds(self) -> Floats:
        counts, norms = self._moments.counts, self._moments.x.norm
        sds = norms / np.sqrt(np.where(counts > 1, counts - 1, np.nan))
        return self._full(sds).diagonal().copy()

    def correlation(self) -> Floats:
        """As `cor(use="pairwise.complete.obs")`."""
        values = self._moments.correlation()
        values = values if values.shape == self._shape else self._full(values).copy()
        np.fill_diagonal(values, np.rint(values.diagonal()))
        return values

    def _full(self, values: Floats) -> Floats:
        return np.broadcast_to(values, self._shape)


def _pooled(a: Moments, b: Moments) -> Moments:
    """Both are of one table with itself, so each y side is the x side transposed."""
    if not a.counts.any():
        return b
    counts = a.counts + b.counts
    share = b.counts / np.maximum(counts, 1)
    # A side without rows has no centre of its own.
    centre = np.where(a.counts > 0, a.x.centre, b.x.centre)
    step = (b.x.centre - centre) + (b.x.offset - a.x.offset)
    between = step * np.sqrt(a.counts * share)
    side = Side(centre, a.x.offset + step * share, np.hypot(np.hypot(a.x.norm, b.x.norm), between))

    divisor = np.where(side.norm > 0, side.norm, 1)
    first, second, third = a.x.norm / divisor, b.x.norm / divisor, between / divisor
    cosines = a.cosines * (first * first.T) + b.cosines * (second * second.T) + third * third.T
    return Moments(counts, side, Side(*(part.T for part in side)), np.clip(cosines, -1, 1))
