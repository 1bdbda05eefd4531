"""The linear algebra of symmetric matrices that the methods share."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
from scipy.linalg import eigh, lapack

from parity.stats.inputs import Floats
from parity.stats.numerics.memo import once
from parity.stats.numerics.threads import threads_for

EPSILON = float(np.finfo(float).eps)
# Rounding leaves a zero eigenvalue at a few ε times the largest; smoothing leaves it at 1e-10.
SINGULAR_RATIO = 1e-14
_TIED = 1e-12
_REMEMBERED_FROM = 300

Outcome = TypeVar("Outcome")


def eigen(matrix: Floats, leading: int | None = None) -> tuple[Floats, Floats]:
    """Descending eigenvalues and their vectors in columns: all of them, or the `leading` ones."""
    size = len(matrix)
    wanted = None if leading is None or leading + 1 >= size else (size - leading - 1, size - 1)
    with threads_for(size):
        values, vectors = (
            eigh(matrix, subset_by_index=wanted, check_finite=False)
            if wanted
            else _once(_all_pairs, matrix)
        )
        if wanted and values[1] - values[0] <= _TIED * abs(values[-1]):
            # A tie leaves the last vector to the method, and R's is that for all of them.
            values, vectors = _once(_all_pairs, matrix)
    return values[::-1][:leading], vectors[:, ::-1][:, :leading]


def eigenvalues(matrix: Floats) -> Floats:
    """In descending order."""
    return _once(np.linalg.eigvalsh, matrix)[::-1].astype(float)


def _all_pairs(matrix: Floats) -> tuple[Floats, Floats]:
    return eigh(matrix, check_finite=False)


def _once(decompose: Callable[[Floats], Outcome], matrix: Floats) -> Outcome:
    if len(matrix) < _REMEMBERED_FROM:
        return decompose(matrix)
    return once(decompose, matrix, partial(decompose, matrix))


def is_above(matrix: Floats, floor: float) -> bool:
    """Whether every eigenvalue tops `floor`, which Cholesky tells far sooner than they would."""
    lowered = np.array(matrix, order="F")
    np.fill_diagonal(lowered, matrix.diagonal() - floor)
    root, refused = lapack.dpotrf(lowered, lower=1, clean=0, overwrite_a=1)
    return not refused and bool(np.isfinite(root[-1, -1]))


def is_clearly_definite(matrix: Floats) -> bool:
    """If not, only `is_positive_definite` can tell."""
    return is_above(matrix, 1e3 * SINGULAR_RATIO * abs(matrix.trace()))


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
    # Rotations ask this thousands of times of a tiny matrix, where numpy's wrapper costs as much.
    left, _, right, failed = lapack.dgesdd(matrix)
    if failed:
        raise np.linalg.LinAlgError("SVD did not converge")
    return np.asarray(left @ right, dtype=float)


def singular_axes(x: Floats) -> tuple[Floats, Floats]:
    """The singular values, and the right singular vectors as rows.

    LAPACK too reduces a tall matrix to its triangle first, so the signs are those of the whole.
    """
    reduced = np.linalg.qr(x, "r") if len(x) > 2 * x.shape[1] else x
    _, values, axes = np.linalg.svd(reduced, full_matrices=False)
    return values, axes
