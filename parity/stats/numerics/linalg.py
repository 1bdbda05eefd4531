"""The linear algebra of symmetric matrices that the methods share."""

import numpy as np
from scipy.linalg import eigh

from parity.stats.inputs import Floats
from parity.stats.numerics.threads import threads_for

EPSILON = float(np.finfo(float).eps)
# Rounding leaves a zero eigenvalue at a few ε times the largest; smoothing leaves it at 1e-10.
SINGULAR_RATIO = 1e-14
_TIED = 1e-12


def eigen(matrix: Floats, leading: int | None = None) -> tuple[Floats, Floats]:
    """Descending eigenvalues and their vectors in columns: all of them, or the `leading` ones."""
    size = len(matrix)
    wanted = None if leading is None or leading + 1 >= size else (size - leading - 1, size - 1)
    with threads_for(size):
        values, vectors = eigh(matrix, subset_by_index=wanted, check_finite=False)
        if wanted and values[1] - values[0] <= _TIED * abs(values[-1]):
            # A tie leaves the last vector to the method, and R's is that for all of them.
            values, vectors = eigh(matrix, check_finite=False)
    return values[::-1][:leading], vectors[:, ::-1][:, :leading]


def eigenvalues(matrix: Floats) -> Floats:
    """In descending order."""
    return np.linalg.eigvalsh(matrix)[::-1].astype(float)


def is_zero(values: Floats) -> "np.typing.NDArray[np.bool_]":
    """Which of a matrix's eigenvalues are zero but for rounding."""
    return np.asarray(np.abs(values) <= SINGULAR_RATIO * np.abs(values).max())


def is_singular(values: Floats) -> bool:
    """Whether a matrix with these eigenvalues has no inverse."""
    return bool(is_zero(values).any())


def is_positive_definite(values: Floats) -> bool:
    """Whether these descending eigenvalues are all above zero by more than rounding."""
    return bool(values[-1] > 0) and not is_singular(values)


def pseudo_inverse(matrix: Floats) -> Floats:
    """As psych's `Pinv`, which drops singular values below √ε times the largest."""
    return np.asarray(np.linalg.pinv(matrix, rtol=np.sqrt(EPSILON), hermitian=True), dtype=float)


def symmetric_power(matrix: Floats, power: float) -> Floats:
    values, vectors = eigen(matrix)
    return (vectors * values**power) @ vectors.T


def cov2cor(covariance: Floats) -> Floats:
    """R's `cov2cor`."""
    deviations = np.sqrt(covariance.diagonal())
    correlation: Floats = covariance / np.outer(deviations, deviations)
    np.fill_diagonal(correlation, 1)
    return correlation


def largest_difference(first: Floats, second: Floats) -> float:
    return float(np.abs(first - second).max())


def nearest_orthogonal(matrix: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ right, dtype=float)


def singular_axes(x: Floats) -> tuple[Floats, Floats]:
    """The singular values, and the right singular vectors as rows.

    LAPACK too reduces a tall matrix to its triangle first, so the signs are those of the whole.
    """
    reduced = np.linalg.qr(x, "r") if len(x) > 2 * x.shape[1] else x
    _, values, axes = np.linalg.svd(reduced, full_matrices=False)
    return values, axes
