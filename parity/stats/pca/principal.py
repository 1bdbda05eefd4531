"""Principal components with rotation and scores, as psych's `principal`."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd

from parity.stats.conventions import r_conventions
from parity.stats.correlation.cor import Use
from parity.stats.correlation.matrices import smoothed
from parity.stats.deviations import Departures, Deviation
from parity.stats.factor.fit import likelihood_test, misfit, psych_r2
from parity.stats.factor.model import FactorModel, counted, shared_fields
from parity.stats.factor.sample import Cor, Sample, read_sample
from parity.stats.factor.scores import ImputeOrNot, Scored, imputed, score
from parity.stats.inputs import Data, Floats, check_choice, check_flags
from parity.stats.numerics.linalg import (
    EPSILON,
    cov2cor,
    eigen,
    is_positive_definite,
    is_singular,
    is_zero,
    largest_difference,
    pseudo_inverse,
)
from parity.stats.rotation.gradient_projection import Algorithm
from parity.stats.rotation.options import RotationOptions, spelt_out
from parity.stats.rotation.orientation import (
    TIE,
    arranged,
    component_prefix,
    psych_rot_mat,
    rotate_solution,
    signed,
)
from parity.stats.rotation.rotate import Rotate, Rotation


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Principal(FactorModel):
    """The result of `principal`. It also has every attribute of `FactorModel`.

    Attributes
    ----------
    fit : float
        One less the squared residuals' share of the squared matrix.
    fit_off : float
        The same, off the diagonal.
    rms : float
        The root mean square of the residuals off the diagonal.
    chi : float or None
        The sum of the squared residuals above the diagonal, each times the rows behind it.
    r2 : Series or None
        Each component's squared multiple correlation with the variables, which is 1. None for
        covariances, for a matrix that is not positive definite, and where a communality reaches 1.
    """

    weights: pd.DataFrame
    fit: float
    fit_off: float
    rms: float
    chi: float | None
    r2: "pd.Series[float] | None"

    @property
    def r_scores(self) -> pd.DataFrame:
        """The correlations of the components, which are also those of their scores."""
        names = self.loadings.columns
        return pd.DataFrame(np.eye(len(names)), names, names) if self.phi is None else self.phi

    def _title(self) -> str:
        return "Principal components"

    def _measures(self) -> dict[str, float | None]:
        return {"RMS residual": self.rms, "off-diagonal fit": self.fit_off}


@r_conventions(
    abbreviated=("use",),
    display_only=("method", "residuals", "warnings"),
    lists={"r": {"cov": "r", "n.obs": "n.obs"}},
)
@spelt_out
def principal(
    r: Data,
    nfactors: int = 1,
    *,
    rotate: Rotate = "varimax",
    normalize: bool | None = None,
    algorithm: Algorithm = "bb",
    n_obs: int | None = None,
    covar: bool = False,
    scores: bool = True,
    missing: bool = False,
    impute: ImputeOrNot = "median",
    use: Use = "pairwise",
    cor: Cor = "cor",
    correct: float = 0.5,
    weight: Data | None = None,
    oblique_scores: bool = True,
    maxit: int | None = None,
    as_r: bool = False,
    **options: Unpack[RotationOptions],
) -> Principal:
    """Find and rotate the leading principal components, as psych's ``principal``.

    Parameters
    ----------
    r : DataFrame or array
        Raw data, a correlation or covariance matrix, or a dict with "cov" and "n.obs".
    nfactors : int, default 1
        The number of components.
    rotate : str, default "varimax"
        "none"; the orthogonal "varimax", "Varimax" (GPArotation's), "quartimax", "equamax", "cfT",
        "geominT", "bentlerT", "varimin", "bifactor" or "targetT"; or the oblique "promax",
        "Promax", "promax_spss", "cluster", "oblimin", "quartimin", "cfQ", "geominQ", "bentlerQ",
        "oblimax", "simplimax", "biquartimin" or "targetQ".
    normalize : bool, optional
        Kaiser's normalisation. By default it is used for "varimax" alone.
    algorithm : {"bb", "legacy"}, default "bb"
        The steps of gradient projection: those of GPArotation 2026, or of the releases before it.
    n_obs : int, optional
        The number of rows behind a matrix. Tests of fit need it.
    covar : bool, default False
        Fit the covariances, not the correlations.
    scores : bool, default True
        Score the rows of raw data.
    missing : bool, default False
        Impute missing values for the scores. The loadings are not affected.
    impute : {"median", "mean", "none"}, default "median"
        What to impute. As in R, "none" is read as "median".
    use : str, default "pairwise"
        How missing values are left out of the correlations, as in `cor`.
    cor : {"cor", "cov", "spearman", "kendall", "poly", "tet", "mixed"}, default "cor"
        The matrix to compute from raw data: Pearson's, covariances, a rank correlation, polychoric,
        tetrachoric, or that of `mixed_cor`.
    correct : float, default 0.5
        What an empty cell counts as in polychoric and tetrachoric correlations.
    weight : Series or array, optional
        A weight for each row. A Series is matched to a DataFrame's rows by label.
    oblique_scores : bool, default True
        Score from the structure. Otherwise from the pattern.
    eps, gam, kappa, delta, k, pro_m, target, tmat, maxit : optional
        Handed on to the rotation: see its function. `pro_m` is the power of promax.
    as_r : bool, default False
        Give R's number even where it fails its own definition. See `deviations` in the result.

    Returns
    -------
    Principal
        `loadings`, `phi`, `structure`, `communality`, `uniquenesses`, `variance`, `weights` and
        `scores`; all the eigenvalues in `values`; and `predict` for new rows.

    References
    ----------
    Harman, H. H. (1976). Modern Factor Analysis, 3rd edition. University of Chicago Press.

    Examples
    --------
    >>> import parity
    >>> x = parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]]
    >>> parity.principal(x, 2).loadings.round(2)
                    RC1   RC2
    sessions       0.93  0.08
    searches       0.91  0.05
    ad_clicks      0.80 -0.01
    support_calls  0.06  0.91
    complaints     0.00  0.86
    cancellations  0.06  0.83
    """
    check_choice("rotate", rotate, Rotate)
    check_choice("impute", impute, ImputeOrNot)
    check_flags(scores=scores, missing=missing, oblique_scores=oblique_scores, covar=covar)
    departures = Departures(as_r)
    sample = read_sample(r, n_obs, use, cor, covar, correct, weight=weight, departures=departures)
    centred_only = sample.covar
    if covar and cor != "cov" and sample.rows is not None:
        # psych then analyses the correlations, but scores the rows in their own units.
        departures.note(
            Deviation(
                "covariances_ignored", largest_difference(sample.matrix, cov2cor(sample.matrix))
            )
        )
        if as_r:
            sample = read_sample(r, n_obs, use, cor, False, correct, weight=weight)
    count = sample.check_factors("nfactors", nfactors)

    values, vectors = sample.matrix_values, eigen(sample.matrix, count)[1]
    roots = np.sqrt(np.maximum(values[:count], EPSILON))
    unrotated = signed(vectors * roots, sample.table.index, "PC")
    normalize = rotate == "varimax" if normalize is None else normalize
    raw = rotate_solution(
        unrotated, rotate, normalize, departures, algorithm, maxit=maxit, **options
    )
    prefix = "PC" if rotate == "none" or count == 1 else component_prefix(rotate)
    final = arranged(raw, prefix)

    scoring = scores and sample.rows is not None
    weights = _weights(sample, final, values, scoring, oblique_scores or not scoring, departures)
    rows = sample.rows
    if missing and rows is not None:
        rows = imputed(rows, "mean" if impute == "mean" else "median")
    scored = score(rows, weights, scale=not centred_only) if scores else Scored()
    test = likelihood_test(sample, unrotated.to_numpy(), departures)
    variances = sample.matrix.diagonal()
    uniquenesses = variances - (unrotated**2).sum(axis=1)
    return Principal(
        **shared_fields(sample, final, scored, test),
        **misfit(sample, unrotated.to_numpy(), departures)._asdict(),
        values=counted(values),
        rot_mat=psych_rot_mat(raw, final, departures),
        uniquenesses=uniquenesses,
        r2=_determinacy(sample, final, departures) if uniquenesses.min() > TIE else None,
        weights=weights,
        heywood=tuple(uniquenesses.index[uniquenesses < -TIE * variances]),
        converged=final.converged,
        deviations=departures.found,
    )


def _determinacy(
    sample: Sample, rotation: Rotation, departures: Departures
) -> "pd.Series[float] | None":
    """A component is a weighted sum of the variables. psych takes it for a common factor."""
    if sample.covar or not is_positive_definite(sample.values):
        return None
    pattern = rotation.loadings.to_numpy()
    structure = pattern if rotation.phi is None else pattern @ rotation.phi.to_numpy()
    in_r = psych_r2(pattern, structure)
    chosen = departures.choose("component_determinacy", np.ones(len(in_r)), in_r)
    return pd.Series(chosen, rotation.loadings.columns)


def _weights(
    sample: Sample,
    rotation: Rotation,
    values: Floats,
    scoring: bool,
    oblique: bool,
    departures: Departures,
) -> pd.DataFrame:
    """C⁺LΦ, from the eigenvalues, so that nothing ill-conditioned is inverted."""
    count, loadings = len(rotation.rotmat), rotation.loadings
    divisors = np.where(is_zero(sample.values), np.inf, values)[:count]
    weights = rotation.unrotated.to_numpy() / divisors @ np.linalg.inv(rotation.rotmat).T
    structure = (loadings if rotation.phi is None else loadings @ rotation.phi).to_numpy()
    if not oblique and rotation.phi is not None:
        weights, structure = weights @ np.linalg.inv(rotation.phi), loadings.to_numpy()
    noise = sample.inverts_by_accident
    if is_singular(sample.values) and scoring:  # without scores, R too takes the pseudo-inverse
        weights = departures.choose("singular_weights", weights, structure, noise=noise)
    elif sample.values[-1] < 0 and not is_singular(sample.values) and not scoring:
        # R then regresses on the smoothed matrix.
        weights = pseudo_inverse(smoothed(sample.matrix)) @ structure
    elif noise:
        departures.note(Deviation("singular_weights", None, noise))
    return pd.DataFrame(weights, loadings.index, loadings.columns)
