"""R's `eigen`, `det` and `cov2cor`, for labelled matrices."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from parity.errors import InputError, Refusal
from parity.stats.conventions import r_conventions
from parity.stats.correlation.matrices import refuse_shuffled
from parity.stats.display import Block, Result
from parity.stats.inputs import Data, check_flags, numeric_frame, quoted
from parity.stats.numerics import linalg

# A matrix whose reciprocal condition number is above this needs no closer look.
_PLAINLY_REGULAR = 1e-9


@dataclass(frozen=True, repr=False, eq=False)
class Eigen(Result):
    """The eigenvalues and eigenvectors of a p × p matrix, both numbered from 1.

    Attributes
    ----------
    values : Series
        In descending order; for a matrix that is not symmetric, of their absolute values.
    vectors : DataFrame or None
        p × p, in columns of length 1. Their signs are arbitrary, in R too.

    Examples
    --------
    >>> import parity
    >>> parity.eigen([[1, 0.6], [0.6, 1]]).vectors.abs().round(2).to_numpy().tolist()
    [[0.71, 0.71], [0.71, 0.71]]
    """

    values: "pd.Series[float]"
    vectors: pd.DataFrame | None

    def _blocks(self) -> Iterable[Block]:
        yield self.values.to_frame("values").T
        if self.vectors is not None:
            yield from ("Vectors", self.vectors)


@r_conventions(display_only=("EISPACK",))
def eigen(x: Data, symmetric: bool | None = None, only_values: bool = False) -> Eigen:
    """Find the eigenvalues and eigenvectors of a square matrix, as R's ``eigen``.

    Parameters
    ----------
    x : DataFrame or array
        The matrix.
    symmetric : bool, optional
        If True, only the lower triangle is read. By default the matrix is tested.
    only_values : bool, default False
        Leave out the vectors.

    Returns
    -------
    Eigen
        `values`, largest first, and `vectors`. They are complex only where they have to be.

    References
    ----------
    Anderson, E. and others (1999). LAPACK Users' Guide, 3rd edition. SIAM.

    Examples
    --------
    >>> import parity
    >>> parity.eigen([[1, 0.6], [0.6, 1]]).values.round(2).tolist()
    [1.6, 0.4]
    """
    check_flags(symmetric=symmetric, only_values=only_values)
    frame = _square(x)
    matrix = frame.to_numpy()
    if np.isnan(matrix).any():
        raise Refusal("The matrix has missing values. Give a complete one.", "missing_values")
    if symmetric is None:
        symmetric = np.abs(matrix - matrix.T).sum() <= 100 * linalg.EPSILON * np.abs(matrix).sum()
    if symmetric and only_values:
        values, vectors = linalg.eigenvalues(matrix), matrix
    elif symmetric:
        values, vectors = linalg.eigen(matrix)
    else:
        found = np.linalg.eig(matrix)
        order = np.argsort(-np.abs(found.eigenvalues), kind="stable")
        values, vectors = found.eigenvalues[order], found.eigenvectors[:, order]
        if (np.abs(values.imag) <= 10 * linalg.EPSILON * np.abs(values.real)).all():
            values, vectors = values.real, vectors.real
    numbers = pd.RangeIndex(1, len(values) + 1)
    table = None if only_values else pd.DataFrame(vectors, frame.columns, numbers)
    return Eigen(pd.Series(values, numbers), table)


@r_conventions()
def det(x: Data) -> float:
    """Find the determinant of a square matrix, as R's ``det``.

    Parameters
    ----------
    x : DataFrame or array
        The matrix.

    Returns
    -------
    float
        The determinant: NaN if a cell is missing, and exactly 0 for a singular matrix, where R
        gives rounding error of either sign.

    References
    ----------
    Anderson, E. and others (1999). LAPACK Users' Guide, 3rd edition. SIAM.

    Examples
    --------
    >>> import parity
    >>> round(parity.det([[1, 0.6], [0.6, 1]]), 2)
    0.64
    """
    scaled = matrix = _square(x).to_numpy()
    if np.isnan(matrix).any():
        return np.nan
    factors, pivots, _ = lapack.dgetrf(matrix)
    if not lapack.dgecon(factors, np.abs(matrix).sum(axis=0).max())[0] > _PLAINLY_REGULAR:
        for axis in (0, 1):  # so that units of measure do not count as singularity
            largest = np.abs(scaled).max(axis, keepdims=True)
            scaled = scaled / np.maximum(largest, np.finfo(float).tiny)
        if linalg.is_singular(np.linalg.svd(scaled, compute_uv=False)):
            return 0.0
    turns = (pivots != np.arange(len(pivots))).sum() + (factors.diagonal() < 0).sum()
    with np.errstate(over="ignore", divide="ignore"):
        return float((-1) ** turns * np.exp(np.log(np.abs(factors.diagonal())).sum()))


@r_conventions()
def cov2cor(v: Data) -> pd.DataFrame:
    """Scale a covariance matrix to correlations, as R's ``cov2cor``.

    Parameters
    ----------
    v : DataFrame or array
        The covariances.

    Returns
    -------
    DataFrame
        The correlations.

    References
    ----------
    Mardia, K. V., Kent, J. T. and Bibby, J. M. (1979). Multivariate Analysis. Academic Press.

    Examples
    --------
    >>> import parity
    >>> parity.cov2cor([[4, 3], [3, 9]]).to_numpy().tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """
    frame = _square(v)
    if (flat := ~(frame.to_numpy().diagonal() > 0)).any():
        raise Refusal(
            f"Variable {quoted(frame.columns[flat][0])} has no variance in the matrix. Drop it.",
            "constant",
        )
    return pd.DataFrame(linalg.cov2cor(frame.to_numpy()), frame.columns, frame.columns)


def _square(x: Data) -> pd.DataFrame:
    frame = numeric_frame(x)
    if len(frame) != frame.shape[1]:
        raise InputError(
            f"The matrix is {len(frame)} × {frame.shape[1]}. Give a square one, such as cor(x)."
        )
    refuse_shuffled(frame)
    return frame
