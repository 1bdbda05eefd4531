"""How well a factor model reproduces its matrix."""

from math import log, sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, chndtr, chndtrinc

from parity.stats.correlation.matrices import smoothed
from parity.stats.deviations import Departures, Deviation
from parity.stats.factor.sample import Sample
from parity.stats.inputs import Floats
from parity.stats.numerics.brent import root
from parity.stats.numerics.linalg import (
    EPSILON,
    cov2cor,
    eigenvalues,
    is_positive_definite,
    is_singular,
)
from parity.stats.numerics.ties import round_ties

_INVERTIBLE = 1e-7


class ChiSquare(NamedTuple):
    """The likelihood-ratio test that the factors suffice."""

    dof: int
    objective: float | None = None
    statistic: float | None = None
    pval: float | None = None


class Misfit(NamedTuple):
    fit: float
    fit_off: float
    rms: float
    chi: float | None


class Indices(NamedTuple):
    rmsea: float | None = None
    rmsea_interval: tuple[float, float] | None = None
    tli: float | None = None
    bic: float | None = None
    sabic: float | None = None
    cfi: float | None = None
    null_chisq: float | None = None


class ResidualIndices(NamedTuple):
    """From the residuals themselves, with no likelihood."""

    crms: float | None = None
    epval: float | None = None
    ebic: float | None = None
    esabic: float | None = None


class ScoreQuality(NamedTuple):
    r2: "pd.Series[float] | None" = None
    r_scores: pd.DataFrame | None = None
    valid: "pd.Series[float] | None" = None
    score_cor: pd.DataFrame | None = None


def degrees_of_freedom(variables: int, factors: int) -> int:
    return ((variables - factors) ** 2 - variables - factors) // 2


def most_factors(variables: int) -> int:
    """The most that leave the degrees of freedom at zero or above."""
    return sum(degrees_of_freedom(variables, count) >= 0 for count in range(1, variables))


def chi_square(objective: float, variables: int, factors: int, n_obs: int | None) -> ChiSquare:
    dof = degrees_of_freedom(variables, factors)
    if n_obs is None:
        return ChiSquare(dof, objective)
    statistic = max(_bartlett_multiplier(variables, factors, n_obs) * objective, 0.0)
    return ChiSquare(dof, objective, statistic, float(chdtrc(dof, statistic)) if dof > 0 else None)


def likelihood_test(sample: Sample, loadings: Floats, departures: Departures) -> ChiSquare:
    """psych's test of any unrotated solution. A matrix with a negative eigenvalue is smoothed."""
    variables, factors = loadings.shape
    if is_singular(sample.values):
        departures.note(Deviation("singular_suitability", None))
        if not departures.as_r:
            return ChiSquare(degrees_of_freedom(variables, factors))
    implied = loadings @ loadings.T
    np.fill_diagonal(implied, sample.matrix.diagonal())
    spectrum = eigenvalues(cov2cor(implied))
    if spectrum[-1] < 0 or is_singular(spectrum):  # a Heywood case can leave the model improper
        return ChiSquare(degrees_of_freedom(variables, factors))
    objective = discrepancy(cov2cor(implied), _positive_definite(sample))
    if _smoothed_in_r(sample):
        in_r = discrepancy(implied, smoothed(sample.matrix))
        objective = departures.choose("unit_variances", *np.array([[objective], [in_r]])).item()
    return chi_square(objective, variables, factors, sample.n_obs)


def discrepancy(implied: Floats, observed: Floats) -> float:
    """The likelihood's measure of how far a model is from a matrix."""
    log_ratio = np.linalg.slogdet(observed)[1] - np.linalg.slogdet(implied)[1]
    return max(float(np.trace(np.linalg.solve(implied, observed)) - log_ratio - len(implied)), 0.0)


def _smoothed_in_r(sample: Sample) -> bool:
    """psych smooths covariances into correlations, but leaves the model in its own units."""
    return sample.covar and bool(sample.values[-1] < 0) and not is_singular(sample.values)


def misfit(
    sample: Sample, loadings: Floats, departures: Departures, counts: Floats | None = None
) -> Misfit:
    """With `counts`, each residual is weighted by the rows behind it, and R's figures are right."""
    observed = sample.matrix
    squares = (observed - loadings @ loadings.T) ** 2
    fit = 1 - float(squares.sum() / (observed**2).sum())
    weights = np.ones(squares.shape) if counts is None else counts
    above = float(np.triu(weights * squares, 1).sum())
    total = float(np.triu(weights * observed**2, 1).sum())
    pairs = len(squares) * (len(squares) - 1) / 2 / (1 / weights).mean()

    right = np.array([1 - above / total if total else 1.0, sqrt(above / pairs)])
    if counts is not None:
        return Misfit(fit, float(right[0]), float(right[1]), chi=above)
    total_in_r = float((observed**2).sum() - np.trace(observed))
    in_r = np.array([1 - above / total_in_r if total_in_r else 1.0, right[1] / sqrt(2)])
    fit_off, rms = departures.choose("half_misfit", right, in_r).tolist()
    return Misfit(fit, fit_off, rms, None if sample.n_obs is None else sample.n_obs * above)


def indices(
    sample: Sample, factors: int, test: ChiSquare, alpha: float, departures: Departures
) -> Indices:
    n, variables, (dof, objective, statistic, _) = sample.n_obs, len(sample.table), test
    if n is None or objective is None or statistic is None or dof <= 0:
        return Indices()
    multiplier = _bartlett_multiplier(variables, factors, n)
    independence = -float(np.linalg.slogdet(_positive_definite(sample))[1])
    variances = sample.matrix.diagonal()
    # R's null model for covariances is the identity matrix, whatever their units.
    nulls = independence + np.array([0, (variances - np.log(variances) - 1).sum()])
    if _smoothed_in_r(sample):
        nulls[1] = -np.linalg.slogdet(smoothed(sample.matrix))[1]
    null_dof, tail = degrees_of_freedom(variables, 0), alpha / 2
    ratios, null_chisq = nulls / null_dof, nulls * _bartlett_multiplier(variables, 0, n)
    tli = (ratios - objective / dof) * multiplier / (ratios * multiplier - 1)
    gains = null_chisq - null_dof
    cfi = 1 - max(statistic - dof, 0.0) / np.where(gains == 0, 1, gains)
    chosen = departures.choose("unit_variances", *np.array([tli, cfi, null_chisq]).T).tolist()
    low, high = (
        sqrt(_noncentrality(statistic, dof, n, p) / (dof * (n - 1))) for p in (1 - tail, tail)
    )
    return Indices(
        rmsea=sqrt(max(statistic / (dof * n) - 1 / (n - 1), 0.0)),
        rmsea_interval=(low, high),
        tli=chosen[0],
        bic=statistic - dof * log(n),
        sabic=statistic - dof * log((n + 2) / 24),
        # A model that fits worse than no model has none; R then gives numbers outside 0 to 1.
        cfi=chosen[1] if chosen[2] - null_dof > max(statistic - dof, 0) else None,
        null_chisq=chosen[2],
    )


def residual_indices(
    sample: Sample, dof: int, found: Misfit, counts: Floats | None
) -> ResidualIndices:
    if dof <= 0:
        return ResidualIndices()
    crms = found.rms * sqrt(degrees_of_freedom(len(sample.table), 0) / dof)
    n = sample.n_obs if counts is None else 1 / (1 / counts).mean()
    if found.chi is None or n is None or sample.covar:
        return ResidualIndices(crms)
    ebic, esabic = (found.chi - dof * log(size) for size in (n, (n + 2) / 24))
    return ResidualIndices(crms, float(chdtrc(dof, found.chi)), ebic, esabic)


def score_quality(
    sample: Sample,
    loadings: pd.DataFrame,
    phi: pd.DataFrame | None,
    grice: bool,
    departures: Departures,
) -> ScoreQuality:
    """How well scores could stand for the factors (Grice, 2001), where the solution is proper."""
    r2 = determinacy(sample, loadings, phi, grice, departures)
    if r2 is None:
        return ScoreQuality()
    factors, structure = loadings.columns, loadings.to_numpy()
    if is_singular((structure**2).sum(axis=0)):  # An empty factor has no scores to correlate.
        return ScoreQuality(r2)
    structure = structure if phi is None else structure @ phi.to_numpy()
    r_scores = score_correlations(sample, np.linalg.solve(sample.matrix, structure), factors)
    # Coarse scores add up the variables, each with its sign, on the factor that it is nearest to.
    nearest = round_ties(np.abs(structure)).argmax(axis=1)
    keys = np.sign(structure) * (np.arange(len(factors)) == nearest[:, None])
    if not keys.any(axis=0).all():
        return ScoreQuality(r2, r_scores)
    valid = (keys * structure).sum(axis=0) / np.sqrt((keys * (sample.matrix @ keys)).sum(axis=0))
    return ScoreQuality(
        r2, r_scores, pd.Series(valid, factors), score_correlations(sample, keys, factors)
    )


def determinacy(
    sample: Sample,
    loadings: pd.DataFrame,
    phi: pd.DataFrame | None,
    grice: bool,
    departures: Departures,
) -> "pd.Series[float] | None":
    """Each factor's R² on the variables: under the model or, with `grice`, the observed matrix."""
    pattern = loadings.to_numpy()
    structure = pattern if phi is None else pattern @ phi.to_numpy()
    implied = structure @ pattern.T
    unique = 1 - implied.diagonal()
    if sample.covar or (unique <= 0).any() or not is_positive_definite(sample.values):
        return None

    matrix = sample.matrix if grice else implied + np.diag(unique)
    r2 = (structure * np.linalg.solve(matrix, structure)).sum(axis=0)
    if phi is not None and not grice:
        in_r = psych_r2(pattern, structure)
        # At 1, rounding decides whether psych puts 0.999 in its place.
        r2 = departures.choose("oblique_determinacy", r2, in_r, noise=bool(in_r.max() > 1 - 1e-9))
    return pd.Series(r2, loadings.columns)


def psych_r2(pattern: Floats, structure: Floats) -> Floats:
    """psych builds the model as if the factors did not correlate, and from two matrices."""
    unique = np.maximum(1 - (pattern**2).sum(axis=1), 0)
    if unique.min() > _INVERTIBLE * (1 + (structure**2).sum()):  # Woodbury's identity is quicker.
        precision = np.eye(pattern.shape[1]) + structure.T / unique @ structure
        return np.asarray(1 - np.linalg.inv(precision).diagonal())
    # The root of the model loses half as many digits. psych's pseudo-inverse drops the same axes.
    _, roots, axes = np.linalg.svd(np.hstack([structure, np.diag(np.sqrt(unique))]), False)
    return np.asarray((axes[roots > EPSILON**0.25 * roots[0], : pattern.shape[1]] ** 2).sum(axis=0))


def score_correlations(sample: Sample, weights: Floats, factors: "pd.Index[str]") -> pd.DataFrame:
    covariances = weights.T @ sample.matrix @ weights
    with np.errstate(invalid="ignore", divide="ignore"):
        return pd.DataFrame(cov2cor(covariances), factors, factors)


def _bartlett_multiplier(variables: int, factors: int, n_obs: int) -> float:
    return n_obs - 1 - (2 * variables + 5) / 6 - 2 * factors / 3


def _positive_definite(sample: Sample) -> Floats:
    correlations = cov2cor(sample.matrix)
    return correlations if is_positive_definite(sample.values) else smoothed(correlations)


def _noncentrality(statistic: float, dof: int, n_obs: int, probability: float) -> float:
    """The one that puts this much probability below the statistic, or 0 if none does."""

    def excess(noncentrality: float) -> float:
        return float(chndtr(statistic, dof, noncentrality)) - probability

    if excess(0) <= 0:
        return 0.0
    # psych searches this far, and stops up to 1e-4 from the root. Beyond, it gives no limit.
    reach = max(statistic, n_obs) + 2 * n_obs
    if excess(reach) < 0:
        return root(excess, 0, reach)
    return float(chndtrinc(statistic, dof, probability))
