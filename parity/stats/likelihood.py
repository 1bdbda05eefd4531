"""Maximum-likelihood factor analysis as a function of the uniquenesses (Jöreskog, 1967)."""

import numpy as np

from parity.stats.inputs import Floats
from parity.stats.linalg import eigen

LOWEST_UNIQUENESS = 0.005
PARSCALE = 0.01
"""R searches over the uniquenesses divided by this."""


class Likelihood:
    """The discrepancy Σ(λ − ln λ − 1), over the eigenvalues of Ψ^−½ C Ψ^−½ after the first k."""

    def __init__(self, matrix: Floats, factors: int) -> None:
        self._matrix, self._factors = matrix, factors
        self._log_determinant = float(np.linalg.slogdet(matrix)[1])

    def __call__(self, psi: Floats) -> tuple[float, Floats]:
        """The value and the gradient."""
        values, loadings = self._leading(psi)
        variances = self._matrix.diagonal()
        # The sum over all eigenvalues is known from the trace and the determinant. That spares
        # computing the small ones, and the noise that their logarithms would bring.
        over_all = (variances / psi + np.log(psi) - 1).sum() - self._log_determinant
        value = over_all - (values - np.log(values) - 1).sum()
        return float(value), ((loadings**2).sum(axis=1) + psi - variances) / psi**2

    def loadings(self, psi: Floats) -> Floats:
        return self._leading(psi)[1]

    def _leading(self, psi: Floats) -> tuple[Floats, Floats]:
        roots = np.sqrt(psi)
        values, vectors = eigen(self._matrix / np.outer(roots, roots), self._factors)
        return values, roots[:, None] * vectors * np.sqrt(np.maximum(values - 1, 0))
