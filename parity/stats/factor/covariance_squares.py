"""The uniquenesses that minimise the squared residuals of a covariance matrix.

Variances can differ by many powers of ten, and a search along the gradient then never moves the
small ones. Newton's method does not depend on their scale.
"""

import numpy as np

from parity.stats.inputs import Floats
from parity.stats.numerics.linalg import EPSILON, eigen

_MAX_ITERATIONS = 500
_HALVINGS = 40
# Steps are measured by the largest change of a uniqueness, as a share of its variance.
_SETTLED, _NEAR, _LONGEST_STEP = 1e-11, 1e-6, 0.2
_FLAT = 1e-9
_ROUNDED = 1e-6


class _Point:
    """Half the sum of squares that the leading axes leave of C − Ψ, with its derivatives."""

    def __init__(self, matrix: Floats, factors: int, psi: Floats) -> None:
        self.psi = psi
        self._values, self._vectors = eigen(matrix - np.diag(psi))
        self._kept = int((self._values[:factors] > 0).sum())
        left = self._values[self._kept :]
        self.value = float(left @ left) / 2
        self.gradient = -(self._vectors[:, self._kept :] ** 2) @ left
        self.rounding = 10 * EPSILON * float(np.abs(self._values).max() * np.abs(left).sum())

    def hessian(self) -> Floats:
        left, rest = self._values[self._kept :], self._vectors[:, self._kept :]
        hessian: Floats = (rest @ rest.T) ** 2
        for value, axis in zip(self._values[: self._kept], self._vectors.T, strict=False):
            gaps = np.maximum(value - left, _FLAT * value)
            hessian -= 2 * np.outer(axis, axis) * (rest * (left / gaps) @ rest.T)
        return hessian


def least_squares_uniquenesses(
    matrix: Floats, factors: int, shares: Floats, lowest: float
) -> tuple[Floats, bool]:
    """The best minimum that is found, and whether its search arrived.

    No uniqueness falls below the `lowest` share of its variance. The searches start from the given
    `shares`, and from the principal components.
    """
    variances = matrix.diagonal()
    floor = lowest * variances
    (first, arrived), (second, second_arrived) = (
        _descend(matrix, factors, start, floor)
        for start in (variances * shares.clip(lowest, 1), floor)
    )
    if second.value < first.value - _ROUNDED * (first.value + variances.min() ** 2):
        return second.psi, second_arrived
    return first.psi, arrived


def _descend(matrix: Floats, factors: int, start: Floats, floor: Floats) -> tuple[_Point, bool]:
    variances, here = matrix.diagonal(), _Point(matrix, factors, start)
    size = np.inf
    for _ in range(_MAX_ITERATIONS):
        step = _newton_step(here, floor)
        before, size = size, np.abs(step / variances).max()
        # Near the minimum the steps shrink, until only rounding is left of them.
        if size <= _SETTLED or before <= size <= _NEAR:
            return here, True
        step *= min(1, _LONGEST_STEP / size)
        for _ in range(_HALVINGS):
            there = _Point(matrix, factors, (here.psi + step).clip(floor, variances))
            if there.value <= here.value + here.rounding:
                break
            step /= 2
        here = there
    return here, False


def _newton_step(here: _Point, floor: Floats) -> Floats:
    """Over the uniquenesses that are not pressed against their bound; downhill at a saddle too."""
    step, hessian = np.zeros(len(floor)), here.hessian()
    free = (here.psi > floor) | (here.gradient < 0)
    while free.any():
        block = hessian[np.ix_(free, free)]
        units = np.sqrt(np.abs(block.diagonal())).clip(np.finfo(float).tiny)
        curvatures, axes = eigen(block / units / units[:, None])
        slopes = here.gradient[free] / units @ axes
        step[free] = -axes @ (slopes / np.abs(curvatures).clip(_FLAT)) / units
        blocked = (here.psi <= floor) & (step < 0)
        if not blocked.any():
            break
        free &= ~blocked
        step[:] = 0
    return step
