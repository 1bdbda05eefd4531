"""The ways in which `fa` and `factanal` find unrotated loadings."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from parity.errors import Refusal
from parity.stats.deviations import Departures, Deviation
from parity.stats.factor.covariance_squares import least_squares_uniquenesses
from parity.stats.factor.weighted_least_squares import WeightedSquares
from parity.stats.inputs import Floats
from parity.stats.numerics.lbfgsb import Minimum, Objective, minimise
from parity.stats.numerics.linalg import (
    cov2cor,
    eigen,
    eigenvalues,
    largest_difference,
    pseudo_inverse,
)
from parity.stats.numerics.threads import threads_for

Method = Literal["minres", "uls", "ml", "pa", "wls", "gls", "alpha"]
"""Those that screening offers too."""
AnyMethod = Literal[Method, "ols", "minchi", "old.min"]

WEIGHTED = ("wls", "gls", "minchi", "old.min")
"""psych steers these by the gradient of the likelihood. The weights of the last are equal."""
NEEDS_INVERSE = ("ml", *WEIGHTED)
_NEAR_OPTIMUM = 0.01
_UNIT_VARIANCE = 1e-8
_DIFFERENCE = 1e-5  # optim's step for a gradient


class Extraction(NamedTuple):
    loadings: Floats
    values: Floats
    """The eigenvalues of the matrix with communalities on its diagonal."""
    converged: bool
    end: Minimum | None = None
    """Of the search, for the methods that have one."""


def extract(
    matrix: Floats,
    factors: int,
    method: AnyMethod,
    min_err: float = 0.001,
    max_iter: int = 50,
    *,
    start: bool | Floats = True,
    counts: Floats | None = None,
    departures: Departures | None = None,
) -> Extraction:
    """The iterations `start` from the SMCs, from the whole variances, or from given ones.

    "minchi" needs the `counts` behind each cell. Without `departures`, R is followed.
    """
    departures, shared = departures or Departures(as_r=True), matrix.diagonal()
    if isinstance(start, np.ndarray) and method in ("pa", "alpha"):
        shared = start
    elif method not in ("pa", "alpha") or start:
        shared = shared * smc(matrix)
    if method == "pa":
        return _principal_axes(matrix, factors, shared, min_err, max_iter)
    if method == "alpha":
        return _alpha(matrix, factors, shared, min_err, max_iter, departures)
    if method in WEIGHTED:
        return _weighted_fit(matrix, factors, method, shared, counts, departures)
    in_r = _psych_search(matrix, factors, method, shared)
    if departures.as_r or np.abs(matrix.diagonal() - 1).max() <= _UNIT_VARIANCE:
        return in_r
    found = _covariance_fit(matrix, factors, method)
    apart = largest_difference(*(one.loadings @ one.loadings.T for one in (found, in_r)))
    departures.note(Deviation("unscaled_search", apart))
    return found


def _covariance_fit(matrix: Floats, factors: int, method: AnyMethod) -> Extraction:
    """The optimum, sought from the fit of the correlations."""
    r = cov2cor(matrix)
    end = _psych_search(r, factors, "ml" if method == "ml" else "uls", smc(r)).end
    assert end is not None
    if method == "ml":  # The likelihood does not depend on the units.
        best = ml_optimum(r, factors, end)
        loadings, converged = best.loadings * np.sqrt(matrix.diagonal())[:, None], best.converged
    else:
        psi, converged = least_squares_uniquenesses(matrix, factors, end.point, LOWEST_UNIQUENESS)
        loadings = _axes(matrix - np.diag(psi), factors)
    return Extraction(loadings, reduced_values(matrix, (loadings**2).sum(axis=1)), converged)


def _psych_search(matrix: Floats, factors: int, method: AnyMethod, shared: Floats) -> Extraction:
    if method == "ml":
        likelihood = Likelihood(matrix, factors)
        end = _search(likelihood, matrix.diagonal() - shared, shared)
        loadings = likelihood.loadings(end.point)
    else:
        objective = _unweighted(matrix, factors, method)
        if method == "ols":
            objective = _by_differences(objective, max(float(shared.max()), 1.0))
        end = _search(objective, matrix.diagonal() - shared, shared)
        loadings = _axes(matrix - np.diag(end.point), factors)
    return _searched(matrix, loadings, end, has_optimum=method != "ols")


def ml_optimum(matrix: Floats, factors: int, near: Minimum) -> Extraction:
    likelihood = Likelihood(matrix, factors)
    end = likelihood.optimum(near.point, LOWEST_UNIQUENESS)
    return _searched(matrix, likelihood.loadings(end.point), end, has_optimum=True)


def _searched(matrix: Floats, loadings: Floats, end: Minimum, *, has_optimum: bool) -> Extraction:
    communalities = (loadings**2).sum(axis=1)
    # These searches often end in a failed line search at the optimum, and now and then in a tiny
    # step far from it. So convergence is judged by the variances, which an optimum reproduces.
    missed = np.abs((communalities + end.point) / matrix.diagonal() - 1)
    stalled = (missed[end.point > 1.001 * LOWEST_UNIQUENESS] > _NEAR_OPTIMUM).any()
    converged = end.ending != "iteration_limit" and not (has_optimum and stalled)
    return Extraction(loadings, reduced_values(matrix, communalities), converged, end)


def reduced_values(matrix: Floats, communalities: Floats) -> Floats:
    return eigenvalues(_with_diagonal(matrix, communalities))


def smc(matrix: Floats) -> Floats:
    """As psych's `smc`: from the pseudo-inverse, and kept between 0 and 1."""
    return np.clip(1 - 1 / pseudo_inverse(cov2cor(matrix)).diagonal(), 0, 1)


def _search(objective: Objective, start: Floats, shared: Floats) -> Minimum:
    upper = max(float(shared.max()), 1.0)
    with threads_for(len(start)):  # set once, and not for each step
        return minimise(objective, start, lower=LOWEST_UNIQUENESS, upper=upper, scale=PARSCALE)


def _unweighted(matrix: Floats, factors: int, method: AnyMethod) -> Objective:
    """psych gives both the gradient of half of uls, and the path depends on that."""
    standardised = bool((matrix.diagonal() == 1).all())

    def objective(psi: Floats) -> tuple[float, Floats]:
        residual = _residual(matrix, factors, matrix.diagonal() - psi)
        # As in R, a loading that is only rounding is lost beside the variance, and so cannot
        # pull a uniqueness off its upper bound.
        gradient = (matrix.diagonal() - residual.diagonal()) - matrix.diagonal()
        if not standardised and method != "ols":
            # For covariances, psych's value still assumes unit variances, so its search can stall.
            residual = _residual(matrix, factors, 1 - psi)
        if method != "uls":
            np.fill_diagonal(residual, 0)
        return float(np.vdot(residual, residual)) / (1 if method == "uls" else 2), gradient

    return objective


def _by_differences(objective: Objective, upper: float) -> Objective:
    """With the gradient that `optim` makes for itself, whose steps stop at the bounds."""

    def differenced(psi: Floats) -> tuple[float, Floats]:
        steps = np.eye(len(psi)) * _DIFFERENCE
        above, below = np.minimum(psi + steps, upper), np.maximum(psi - steps, LOWEST_UNIQUENESS)
        rises = [objective(a)[0] - objective(b)[0] for a, b in zip(above, below, strict=True)]
        room = np.array([upper - psi, psi - LOWEST_UNIQUENESS])
        return objective(psi)[0], np.array(rises) / room.clip(max=_DIFFERENCE).sum(axis=0)

    return differenced


def _weighted_fit(
    matrix: Floats,
    factors: int,
    method: AnyMethod,
    shared: Floats,
    counts: Floats | None,
    departures: Departures,
) -> Extraction:
    """The minimum nearest to the unweighted fit. It is found for the correlations, so that it
    does not depend on the units."""
    end = _search(_weighted(matrix, factors, method, counts), shared, shared)
    in_r = _axes(matrix - np.diag(end.point), factors)
    if method == "minchi":
        in_r = Likelihood(matrix, factors).loadings(end.point)
    if departures.as_r:
        return _searched(matrix, in_r, end, has_optimum=False)
    r = cov2cor(matrix)
    start = extract(r, factors, "uls").loadings
    if method == "gls":
        squares = GeneralisedSquares(r, factors)
        best = squares.optimum(
            (1 - (start**2).sum(axis=1)).clip(LOWEST_UNIQUENESS), LOWEST_UNIQUENESS
        )
        found, converged = squares.loadings(best.point), best.ending != "iteration_limit"
    else:
        found, converged = by_cell(r, method, counts).minimum(start)
    axes, lengths, _ = np.linalg.svd(
        found * np.sqrt(matrix.diagonal())[:, None], full_matrices=False
    )
    loadings = axes * lengths
    departures.note(
        Deviation("no_minimum", largest_difference(loadings @ loadings.T, in_r @ in_r.T))
    )
    return Extraction(loadings, reduced_values(matrix, (loadings**2).sum(axis=1)), converged)


def by_cell(r: Floats, method: AnyMethod, counts: Floats | None) -> WeightedSquares:
    """The criterion of "wls", "minchi" or "old.min"."""
    weights = {"minchi": counts, "old.min": np.ones(r.shape)}.get(method)
    return WeightedSquares(r, weights, LOWEST_UNIQUENESS)


def _weighted(matrix: Floats, factors: int, method: AnyMethod, counts: Floats | None) -> Objective:
    """psych steers these by the gradient of the likelihood, and stops when that no longer helps."""
    inverse, likelihood = np.linalg.inv(matrix), Likelihood(matrix, factors)
    unique = 1 / inverse.diagonal()

    def objective(psi: Floats) -> tuple[float, Floats]:
        residual = _residual(matrix, factors, 1 - psi)
        if counts is not None and method == "minchi":
            np.fill_diagonal(residual, 0)
            return float((counts * residual**2).sum()), counts.diagonal() * likelihood(psi)[1]
        if method == "old.min":
            return float((np.tril(residual, -1) ** 2).sum()), likelihood(psi)[1]
        if method == "wls":
            return float(unique @ residual**2 @ unique), likelihood(psi)[1]
        return float(((inverse @ residual) ** 2).sum()), likelihood(psi)[1]

    return objective


def _principal_axes(
    matrix: Floats, factors: int, shared: Floats, min_err: float, max_iter: int
) -> Extraction:
    if shared.sum() <= min_err:
        raise Refusal(
            "Principal axes start from the squared multiple correlations, and all are zero, as "
            "in a matrix of low rank. Use smc=False, or fm='minres'.",
            "singular",
        )
    for _ in range(max_iter):
        reduced = _with_diagonal(matrix, shared)
        loadings = _real_axes(reduced, factors)
        before, shared = shared, (loadings**2).sum(axis=1)
        if converged := bool(abs(shared.sum() - before.sum()) <= min_err):
            break
    return Extraction(loadings, eigenvalues(reduced), converged)


def _alpha(
    matrix: Floats,
    factors: int,
    shared: Floats,
    min_err: float,
    max_iter: int,
    departures: Departures,
) -> Extraction:
    """Kaiser and Caffrey (1965)."""
    for _ in range(max_iter):
        if not (shared > 0).all():
            raise Refusal(
                "A variable shares no variance with the others, and alpha factoring divides by "
                "that. Drop it, or use fm='minres'.",
                "singular",
            )
        reduced = cov2cor(_with_diagonal(matrix, shared))
        axes = _real_axes(reduced, factors)
        before, shared = shared, shared * (axes**2).sum(axis=1)
        if converged := bool(np.abs(shared - before).sum() <= min_err):
            break
    if factors == 1 and not converged:  # with more, psych's last iterate is given, as it is in R
        raise Refusal(
            f"One alpha factor did not settle in {max_iter} iterations, as happens when the data "
            "hold several. Fit more factors, or raise max_iter.",
            "no_convergence",
        )
    # psych multiplies the i-th eigenvalue by the root of the i-th variable's communality.
    values = eigenvalues(reduced)
    values = departures.choose("alpha_values", values, values * np.sqrt(shared))
    return Extraction(np.sqrt(shared)[:, None] * axes, values, converged)


def _residual(matrix: Floats, factors: int, shared: Floats) -> Floats:
    reduced = _with_diagonal(matrix, shared)
    loadings = _axes(reduced, factors)
    reduced -= loadings @ loadings.T
    return reduced


def _axes(reduced: Floats, factors: int) -> Floats:
    values, vectors = eigen(reduced, factors)
    return vectors * np.sqrt(np.maximum(values, 0))


def _real_axes(reduced: Floats, factors: int) -> Floats:
    loadings = _axes(reduced, factors)
    found = int(loadings.any(axis=0).sum())
    if found < factors:
        raise Refusal(
            f"The common variance holds only {found} of the {factors} factors: the next has a "
            "negative eigenvalue. Fit fewer, or use fm='minres'.",
            "too_many_factors",
        )
    return loadings


def _with_diagonal(matrix: Floats, diagonal: Floats) -> Floats:
    changed = matrix.copy()
    np.fill_diagonal(changed, diagonal)
    return changed


LOWEST_UNIQUENESS = 0.005
PARSCALE = 0.01
"""R searches over the uniquenesses divided by this."""
PATIENT_ITERATIONS = 5000
# With more variables than this, no direction is flat enough to need Newton's step.
_FEW_VARIABLES = 100
_NUDGE = 1e-6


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

    def optimum(self, near: Floats, lower: float) -> Minimum:
        """Over the logarithms of the uniquenesses, the valley that exhausts R's search is round."""
        floor = float(np.log(lower))
        end = minimise(
            self._over_logarithms,
            np.log(near),
            lower=floor,
            upper=0,
            iterations=PATIENT_ITERATIONS,
            least_decrease=0,
        )
        logarithms = end.point
        if len(near) <= _FEW_VARIABLES:
            logarithms = self._newton_step(logarithms, (logarithms > floor) & (logarithms < 0))
        return replace(end, point=np.exp(logarithms).clip(lower, 1))

    def _over_logarithms(self, logarithms: Floats) -> tuple[float, Floats]:
        psi = np.exp(logarithms)
        value, gradient = self(psi)
        return value, gradient * psi

    def _newton_step(self, logarithms: Floats, free: "np.typing.NDArray[np.bool_]") -> Floats:
        """Where the value has stopped falling, the gradient still shows the last digits."""
        gradient, nudges = self._over_logarithms(logarithms)[1], np.eye(len(free))[free] * _NUDGE
        nudged = np.array([self._over_logarithms(logarithms + nudge)[1] for nudge in nudges])
        hessian = (nudged.reshape(-1, len(free)) - gradient)[:, free] / _NUDGE
        stepped = logarithms.copy()
        stepped[free] -= np.linalg.lstsq(hessian, gradient[free], rcond=1e-5)[0]
        return stepped

    def _leading(self, psi: Floats) -> tuple[Floats, Floats]:
        roots = np.sqrt(psi)
        values, vectors = eigen(self._matrix / np.outer(roots, roots), self._factors)
        return values, roots[:, None] * vectors * np.sqrt(np.maximum(values - 1, 0))


class GeneralisedSquares(Likelihood):
    """tr(C⁻¹E)², for residuals E: Σ(1 − 1/λ)² over the likelihood's eigenvalues, with its loadings
    (Jöreskog and Goldberger, 1972)."""

    def __call__(self, psi: Floats) -> tuple[float, Floats]:
        values, vectors = eigen(self._matrix / np.sqrt(np.outer(psi, psi)))
        misfit = 1 - 1 / values
        misfit[: self._factors] = np.minimum(misfit[: self._factors], 0)
        return float(misfit @ misfit), -2 * vectors**2 @ (misfit / values) / psi
