"""The one-factor minres fit that parallel analysis repeats for every simulated matrix.

It takes the path of `fa`, but a step costs only the leading eigenpair: no residual is formed.
"""

import numpy as np
from scipy.linalg import lapack

from parity.stats.factor.extraction import LOWEST_UNIQUENESS, PARSCALE, reduced_values, smc
from parity.stats.inputs import Floats
from parity.stats.numerics.lbfgsb import minimise
from parity.stats.numerics.linalg import EPSILON, eigen


def one_factor_values(r: Floats, values: Floats) -> Floats:
    """`fa(r)$values`, given the correlations' own eigenvalues."""
    fit = _Minres(r, values)
    start = 1 - multiple_correlations(r, values)
    end = minimise(fit, start, lower=LOWEST_UNIQUENESS, upper=1, scale=PARSCALE)
    return reduced_values(r, fit.communalities(end.point)[1])


def multiple_correlations(r: Floats, values: Floats) -> Floats:
    """psych's `smc`, by Cholesky wherever its pseudo-inverse would be the inverse."""
    if values[-1] <= 2 * np.sqrt(EPSILON) * values[0]:
        return smc(r)
    inverse_root = lapack.dtrtri(np.linalg.cholesky(r).T)[0]
    return np.asarray(1 - 1 / np.einsum("ij,ij->i", inverse_root, inverse_root))


class _Minres:
    def __init__(self, r: Floats, values: Floats) -> None:
        self._reduced = r.copy()
        np.fill_diagonal(self._reduced, 0)
        self._squares_off_diagonal = float(np.vdot(self._reduced, self._reduced))
        self._vector: Floats | None = None
        self._psi, self._value = np.zeros(len(r)), float(values[0])
        self._tied = values[0] - values[1] < _TIED * values[0]

    def communalities(self, psi: Floats) -> tuple[float, Floats]:
        """The leading eigenvalue of r − Ψ, and the squared loadings."""
        if self._vector is None or (psi != self._psi).any():
            np.fill_diagonal(self._reduced, 1 - psi)
            # By Weyl's inequality, no eigenvalue rises by more than the diagonal does.
            ceiling = self._value + float((self._psi - psi).max())
            if self._vector is None and (self._tied or len(psi) < _REFINED_FROM):
                # Where the first eigenvalues tie, the path depends on whose vector it starts from.
                values, vectors = eigen(self._reduced, 1)
                self._value, self._vector = float(values[0]), vectors[:, 0]
            else:
                self._value, self._vector = leading_pair(self._reduced, self._vector, ceiling)
            self._psi = psi
        value = max(self._value, 0.0)
        return value, value * self._vector**2

    def __call__(self, psi: Floats) -> tuple[float, Floats]:
        value, shared = self.communalities(psi)
        left = 1 - psi - shared
        # Taking a component out of a matrix takes its squared eigenvalue from the sum of squares.
        squares = self._squares_off_diagonal + (1 - psi) @ (1 - psi) - value**2
        # As in R, the gradient is rounded beside 1, so that a loading of 1e-9 does not pull at all.
        return float(squares - left @ left) / 2, (1 - left) - 1


# Below the first size LAPACK is quickest, and from the second Lanczos iteration is.
_REFINED_FROM, _LANCZOS_FROM = 60, 500
_MAX_SHIFTS, _SOLVES_PER_SHIFT = 6, 3
_MIN_MARGIN, _TIGHT_MARGIN = 1e-10, 1e-5
_SETTLED = 1e-14
_TIED = 1e-8


def leading_pair(matrix: Floats, near: Floats | None, ceiling: float) -> tuple[float, Floats]:
    """`near` is the answer for a similar matrix, if there is one. No eigenvalue tops `ceiling`."""
    size = len(matrix)
    if size >= _REFINED_FROM:
        # The cosines reach every block of the matrix, which `near` alone may not.
        cosines = np.cos(np.arange(size)) * np.sqrt(2 / size)
        if size >= _LANCZOS_FROM:
            from scipy.sparse.linalg import eigsh

            start = cosines if near is None else near + 1e-8 * cosines
            values, vectors = eigsh(matrix, 1, which="LA", v0=start, tol=1e-13)
            return float(values[0]), vectors[:, 0]
        if found := _refined(matrix, cosines if near is None else near, ceiling, near is not None):
            return found
    values, vectors, *_ = lapack.dsyevr(matrix, range="I", lower=1, il=size, iu=size)
    return float(values[0]), vectors[:, 0]


def _refined(
    matrix: Floats, vector: Floats, ceiling: float, is_near: bool
) -> tuple[float, Floats] | None:
    """Inverse iteration. Cholesky accepts only a shift above every eigenvalue, so one that lies
    just above the answer proves it the largest."""
    value, residual = _rayleigh(matrix, vector)
    shift = min(ceiling, value + residual) if is_near else ceiling
    for _ in range(_MAX_SHIFTS):
        shifted = -matrix
        shifted.flat[:: len(matrix) + 1] += shift + _MIN_MARGIN
        root, refused = lapack.dpotrf(shifted.T, lower=1, clean=0, overwrite_a=1)
        if refused:
            shift = (shift + ceiling) / 2
            continue
        for _ in range(_SOLVES_PER_SHIFT):
            vector = lapack.dpotrs(root, vector, lower=1)[0]
        vector /= np.sqrt(vector @ vector)
        value, residual = _rayleigh(matrix, vector)
        if shift - value < _TIGHT_MARGIN and residual < _SETTLED * max(1, abs(value)):
            return value, vector
        ceiling, shift = shift, min(shift, value + residual)
    return None


def _rayleigh(matrix: Floats, vector: Floats) -> tuple[float, float]:
    """The estimate of the eigenvalue, and how far the vector is from being an eigenvector."""
    image = matrix @ vector
    value = float(vector @ image)
    image -= value * vector
    return value, float(np.sqrt(image @ image))
