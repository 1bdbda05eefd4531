"""Exploratory factor analysis, as psych's `fa`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

from parity.errors import InputError, Refusal
from parity.stats.conventions import r_conventions
from parity.stats.correlation.cor import Use
from parity.stats.correlation.matrices import read_correlations, refuse_singular
from parity.stats.correlation.pearson import shared_rows
from parity.stats.deviations import Departures, Deviation
from parity.stats.factor.extraction import (
    LOWEST_UNIQUENESS,
    NEEDS_INVERSE,
    AnyMethod,
    Extraction,
    extract,
    ml_optimum,
)
from parity.stats.factor.fit import (
    degrees_of_freedom,
    indices,
    likelihood_test,
    misfit,
    most_factors,
    residual_indices,
    score_quality,
)
from parity.stats.factor.model import FactorModel, counted, shared_fields
from parity.stats.factor.resampling import Bootstrap, best_rotation, bootstrap
from parity.stats.factor.sample import Cor, Sample, read_sample
from parity.stats.factor.scores import (
    ImputeOrNot,
    ScoreMethod,
    imputed,
    psych_scores,
    score_weights,
)
from parity.stats.inputs import (
    Data,
    Floats,
    check_choice,
    check_count,
    check_flags,
    check_number,
    numeric_frame,
)
from parity.stats.numerics.linalg import cov2cor, eigenvalues, is_positive_definite, is_singular
from parity.stats.numerics.random import RandomStream, Seed
from parity.stats.rotation.criteria import CRITERIA
from parity.stats.rotation.gradient_projection import Algorithm
from parity.stats.rotation.options import RotationOptions, spelt_out
from parity.stats.rotation.orientation import arranged, psych_rot_mat, rotate_solution, signed
from parity.stats.rotation.rotate import Rotate, Rotation
from parity.stats.scaling import per_column

_PREFIXES = {"minres": "MR", "alpha": "alpha", "minchi": "MC", "old.min": "oldmin"}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Fa(FactorModel):
    """The result of `fa`. It also has every attribute of `FactorModel`.

    Attributes
    ----------
    fm : str
        The method of extraction.
    communalities : Series or None
        One less the uniquenesses that the search ended at. Unlike `communality`, which comes from
        the loadings, they stay below the variances in a Heywood case. None for "pa" and "alpha".
    e_values : Series
        The eigenvalues of the matrix itself.
    fit : float
        One less the squared residuals' share of the squared matrix.
    fit_off : float
        The same, off the diagonal.
    rms : float
        The root mean square of the residuals off the diagonal.
    chi : float or None
        The sum of the squared residuals above the diagonal, each times the rows behind it.
    rmsea, tli, bic : float or None
        The root mean square error of approximation, the Tucker-Lewis index and the Bayesian
        information criterion. They need `n_obs`, a positive `dof` and a matrix that is not
        singular.
    rmsea_interval : tuple of float, or None
        At a confidence of 1 − `alpha`.
    cfi, sabic, null_chisq : float or None
        The comparative fit index, the BIC adjusted for the sample size, and the chi-square of the
        model in which nothing correlates. They need what `rmsea` needs.
    crms, epval, ebic, esabic : float or None
        `rms` corrected for the degrees of freedom; and the p-value and both BICs of `chi`.
    r2 : Series or None
        Each factor's squared multiple correlation with the variables. This and the next three are
        None for covariances, for a matrix that is not positive definite, and where a communality
        reaches 1.
    r_scores : DataFrame or None
        The correlations of regression scores. None if a factor has no loadings.
    valid : Series or None
        Each factor's correlation with the plain sum of the variables that are nearest to it.
    score_cor : DataFrame or None
        The correlations of those sums. None, like `valid`, if a factor is nearest to no variable.
    cis : Bootstrap or None
        Confidence intervals of the loadings and factor correlations, if `n_iter` is over 1.
    """

    _SCREE_AXES = ("Factor", "Eigenvalue")

    fm: AnyMethod
    communalities: "pd.Series[float] | None"
    e_values: "pd.Series[float]"
    fit: float
    fit_off: float
    rms: float
    chi: float | None
    rmsea: float | None
    rmsea_interval: tuple[float, float] | None
    tli: float | None
    bic: float | None
    sabic: float | None
    cfi: float | None
    null_chisq: float | None
    crms: float | None
    epval: float | None
    ebic: float | None
    esabic: float | None
    r2: "pd.Series[float] | None"
    r_scores: pd.DataFrame | None
    valid: "pd.Series[float] | None"
    score_cor: pd.DataFrame | None
    cis: Bootstrap | None

    @property
    def null_dof(self) -> int:
        """The degrees of freedom of `null_chisq`."""
        return degrees_of_freedom(len(self.loadings), 0)

    @property
    def model(self) -> pd.DataFrame:
        """p × p: what the factors reproduce of the matrix."""
        return self.unrotated @ self.unrotated.T

    def _title(self) -> str:
        return f"Factor analysis by {self.fm}"

    def _sentences(self) -> Iterable[str]:
        if self.dof < 0:
            yield (
                f"With {self.dof} degrees of freedom, other loadings fit as well. The most factors "
                f"that {len(self.loadings)} variables identify is "
                f"{most_factors(len(self.loadings))}."
            )
        yield from super()._sentences()
        if self.r2 is not None:
            listed = ", ".join(f"{name} {value:.3f}" for name, value in self.r2.items())
            yield f"R² of the factors with their scores: {listed}."

    def _measures(self) -> dict[str, float | None]:
        named = {"RMSEA": self.rmsea, "TLI": self.tli, "CFI": self.cfi, "BIC": self.bic}
        return {"RMS residual": self.rms, **named}


@r_conventions(
    abbreviated=("use",),
    display_only=("residuals", "warnings"),
    spellings={"scores": {True: "regression", False: "none"}, "fm": {"mle": "ml"}},
    lists={"r": {"cov": "r", "n.obs": "n.obs"}},
)
@spelt_out
def fa(
    r: Data,
    nfactors: int = 1,
    *,
    n_obs: int | None = None,
    rotate: Rotate = "oblimin",
    normalize: bool | None = None,
    algorithm: Algorithm = "bb",
    scores: ScoreMethod = "regression",
    smc: bool | Data = True,
    covar: bool = False,
    min_err: float = 0.001,
    max_iter: int = 50,
    fm: AnyMethod = "minres",
    use: Use = "pairwise",
    cor: Cor = "cor",
    correct: float = 0.5,
    weight: Data | None = None,
    np_obs: Data | None = None,
    missing: bool = False,
    impute: ImputeOrNot = "none",
    oblique_scores: bool = False,
    grice: bool = False,
    alpha: float = 0.1,
    n_rotations: int = 1,
    hyper: float = 0.15,
    n_iter: int = 1,
    p: float = 0.05,
    seed: Seed | None = None,
    maxit: int | None = None,
    as_r: bool = False,
    **options: Unpack[RotationOptions],
) -> Fa:
    """Find the common factors of a set of variables, as psych's ``fa``.

    Parameters
    ----------
    r : DataFrame or array
        Raw data, a correlation or covariance matrix, or a dict with "cov" and "n.obs".
    nfactors : int, default 1
        The number of factors.
    n_obs : int, optional
        The number of rows behind a matrix. Tests of fit need it.
    rotate : str, default "oblimin"
        "none"; the orthogonal "varimax", "Varimax" (GPArotation's), "quartimax", "equamax", "cfT",
        "geominT", "bentlerT", "varimin", "bifactor" or "targetT"; or the oblique "promax",
        "Promax", "promax_spss", "cluster", "oblimin", "quartimin", "cfQ", "geominQ", "bentlerQ",
        "oblimax", "simplimax", "biquartimin" or "targetQ".
    normalize : bool, optional
        Kaiser's normalisation. By default it is used for "varimax" and "promax" alone.
    algorithm : {"bb", "legacy"}, default "bb"
        The steps of gradient projection: those of GPArotation 2026, or of the releases before it.
    scores : str, default "regression"
        "regression" (or "Thurstone"), "Bartlett", "tenBerge", "Anderson", "Harman", "model"
        (regression on the fitted matrix) or "none". True is "regression".
    smc : bool or array, default True
        Start "pa" and "alpha" from the squared multiple correlations, from communalities of 1, or
        from those given.
    covar : bool, default False
        Fit the covariances, not the correlations.
    min_err : float, default 0.001
        "pa" and "alpha" stop when the communalities change by less than this.
    max_iter : int, default 50
        The most iterations of "pa" and "alpha".
    fm : str, default "minres"
        The extraction: "minres", "uls" or "ols" (least squares), "ml" or "mle" (maximum
        likelihood), "pa" (principal axes), "wls", "gls" or "minchi" (weighted least squares), or
        "alpha". "old.min" with `as_r` is psych's minres from before 2017.
    use : str, default "pairwise"
        How missing values are left out of the correlations, as in `cor`.
    cor : {"cor", "cov", "spearman", "kendall", "poly", "tet", "mixed"}, default "cor"
        The matrix to compute from raw data: Pearson's, covariances, a rank correlation, polychoric,
        tetrachoric, or that of `mixed_cor`.
    correct : float, default 0.5
        What an empty cell counts as in polychoric and tetrachoric correlations.
    weight : Series or array, optional
        A weight for each row. A Series is matched to a DataFrame's rows by label.
    np_obs : DataFrame or array, optional
        The rows behind each cell of a matrix, as `pairwise_count` gives them.
    missing : bool, default False
        Impute missing values for the scores: medians, unless `impute` is "mean". The loadings are
        not affected.
    impute : {"none", "median", "mean"}, default "none"
        What to impute. As in R, naming one also gives the scores unit variance, and without
        `missing` a row is scored on the answers that it has.
    oblique_scores : bool, default False
        Take the score weights from the pattern alone, as if the factors did not correlate.
    grice : bool, default False
        Take `r2` from the observed correlations, not from the model's.
    alpha : float, default 0.1
        One less the confidence of `rmsea_interval`.
    n_rotations : int, default 1
        The number of starts of the rotation. The one with the most small loadings wins.
    hyper : float, default 0.15
        Below this a loading is small.
    n_iter : int, default 1
        Above 1, the number of bootstrap replicates behind the intervals in `cis`.
    p : float, default 0.05
        One less the confidence of those intervals.
    seed : int or array of int, optional
        The argument of R's ``set.seed``, or the whole of ``.Random.seed``. The draws are then R's.
    eps, gam, kappa, delta, k, pro_m, target, tmat, maxit : optional
        Handed on to the rotation: see its function. `pro_m` is the power of promax.
    as_r : bool, default False
        Give R's number even where it fails its own definition. See `deviations` in the result.

    Returns
    -------
    Fa
        `loadings`, `phi`, `structure`, `communality`, `uniquenesses`, `variance`, `weights` and
        `scores`; the fit in `statistic`, `pval`, `rms`, `rmsea`, `tli`, `cfi` and `bic`; `r2`; and
        `predict` for
        new rows.

    References
    ----------
    Harman, H. H. (1976). Modern Factor Analysis, 3rd edition. University of Chicago Press.

    Harman, H. H. and Jones, W. H. (1966). Factor analysis by minimizing residuals (minres).
    Psychometrika, 31, 351-368.

    Examples
    --------
    >>> import parity
    >>> x = parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]]
    >>> parity.fa(x, 2, rotate="varimax").loadings.round(2)
                    MR1   MR2
    sessions       0.97  0.07
    searches       0.86  0.05
    ad_clicks      0.62  0.01
    support_calls  0.05  0.94
    complaints     0.01  0.75
    cancellations  0.06  0.70
    """
    if str(fm) == "minrank":
        raise InputError("fm='minrank' is not offered. The nearest method is fm='minres'.")
    check_choice("fm", fm, AnyMethod)
    check_choice("rotate", rotate, Rotate)
    check_choice("scores", scores, ScoreMethod)
    check_number("min_err", min_err, 0)
    check_choice("impute", impute, ImputeOrNot)
    for name, share in (("alpha", alpha), ("hyper", hyper), ("p", p)):
        check_number(name, share, 0, 1, strictly=True)
    check_flags(missing=missing, oblique_scores=oblique_scores, grice=grice)
    iterations, starts = check_count("max_iter", max_iter), check_count("n_rotations", n_rotations)
    replicates, departures = check_count("n_iter", n_iter), Departures(as_r)
    _refuse_combinations(rotate, starts, replicates, weight, options)
    sample = read_sample(r, n_obs, use, cor, covar, correct, weight=weight, departures=departures)
    count, stream = sample.check_factors("nfactors", nfactors), RandomStream(seed)
    sample, counts = _with_counts(sample, np_obs)
    if fm == "minchi" and counts is None:
        fm = "minres"  # which it is where every pair has the same rows, and what R calls it
    if isinstance(smc, str) or np.ndim(smc) == 0:
        check_flags(smc=smc)
    start = per_column("smc", smc, sample.table) if np.ndim(smc) else bool(smc)
    kaiser = rotate in ("varimax", "promax") if normalize is None else normalize
    prefix = _PREFIXES.get(fm, fm.upper())

    def solve(
        sample: Sample, counts: Floats | None, departures: Departures
    ) -> tuple[Extraction, Rotation, Rotation]:
        if fm in NEEDS_INVERSE:
            refuse_singular(
                sample.table, f"which fm={fm!r} cannot fit but minres can", sample.n_obs
            )
        if fm == "alpha" and count == 1:
            fails_with_one_factor("fm='alpha'", departures, noise=True)
        found = extract(
            sample.matrix,
            count,
            fm,
            min_err,
            iterations,
            start=start,
            counts=counts,
            departures=departures,
        )
        lost = found.end and (sample.nearly_singular or found.end.ending == "iteration_limit")
        if fm == "ml" and found.end and lost and not (as_r or sample.covar):
            departures.note(Deviation("optimiser_gave_up", None, noise=True))
            found = ml_optimum(sample.matrix, count, found.end)
        unrotated = signed(found.loadings, sample.table.index, prefix)
        turn = partial(
            rotate_solution,
            unrotated,
            rotate,
            kaiser,
            departures,
            algorithm,
            maxit=maxit,
            **options,
        )
        if starts > 1 and count > 1 and rotate != "none":
            raw = best_rotation(
                lambda tmat: turn(tmat=tmat), count, starts, hyper, stream, departures
            )
        else:
            raw = turn()
        return found, raw, arranged(raw, prefix, with_phi=True)

    def refit(rows: pd.DataFrame, departures: Departures) -> Rotation:
        kind = "cor" if sample.rows is None else cor
        drawn = read_sample(rows, None, use, kind, sample.covar, correct, departures=departures)
        return solve(*_with_counts(drawn, None), departures)[2]

    found, raw, final = solve(sample, counts, departures)
    phi, variances = final.phi if count > 1 else None, sample.matrix.diagonal()
    uniquenesses = variances - (final.unrotated**2).sum(axis=1)
    rows, weights = sample.rows, None
    if missing and rows is not None:
        rows = imputed(rows, "mean" if impute == "mean" else "median")
    if scores != "none":
        weights = fa_weights(
            scores,
            _as_scored(sample, rows),
            final.loadings,
            None if oblique_scores else phi,
            departures,
        )
    scale = not sample.covar or (as_r and scores != "model")
    scored = psych_scores(rows, weights, missing, impute, scale)
    test = likelihood_test(sample, found.loadings, departures)
    residuals = misfit(sample, found.loadings, departures, counts)
    cis = (
        bootstrap(refit, sample, final, replicates, p, stream, departures)
        if replicates > 1
        else None
    )
    return Fa(
        **shared_fields(sample, final, scored, test),
        **residuals._asdict(),
        **residual_indices(sample, test.dof, residuals, counts)._asdict(),
        **indices(sample, count, test, alpha, departures)._asdict(),
        **score_quality(sample, final.loadings, phi, grice, departures)._asdict(),
        cis=cis,
        fm=fm,
        communalities=None if fm in ("pa", "alpha") else _communalities(found, sample),
        values=counted(found.values),
        e_values=counted(sample.matrix_values),
        rot_mat=psych_rot_mat(raw, final, departures),
        uniquenesses=uniquenesses,
        weights=weights,
        heywood=tuple(uniquenesses.index[uniquenesses <= LOWEST_UNIQUENESS * variances]),
        converged=found.converged and final.converged,
        deviations=departures.found,
    )


def _communalities(found: Extraction, sample: Sample) -> "pd.Series[float]":
    if found.end is not None:
        return pd.Series(1 - found.end.point, sample.table.index)
    most = (1 - LOWEST_UNIQUENESS) * sample.matrix.diagonal()
    return pd.Series(np.minimum((found.loadings**2).sum(axis=1), most), sample.table.index)


def _refuse_combinations(
    rotate: Rotate, starts: int, replicates: int, weight: Data | None, options: RotationOptions
) -> None:
    if (
        starts > 1
        and rotate != "none"
        and (rotate not in CRITERIA or options.get("tmat") is not None)
    ):
        raise InputError(
            "n_rotations is for rotations that search from a start, and takes the place of tmat. "
            "Varimax and promax have one start: for varimax, R goes over to rotate='Varimax'."
        )
    if replicates > 1 and weight is not None:
        raise InputError("R's bootstrap drops the weights. Give either n_iter or weight.")


def _with_counts(sample: Sample, np_obs: Data | None) -> tuple[Sample, Floats | None]:
    """The rows behind each cell, where they are known."""
    if np_obs is None:
        return sample, None if sample.rows is None else shared_rows(sample.rows.to_numpy())
    given, names = numeric_frame(np_obs), sample.table.columns
    if names.isin(given.index).all() and names.isin(given.columns).all():
        given = given.loc[names, names]
    counts = given.to_numpy()
    fits = counts.shape == sample.matrix.shape and (counts > 0).all() and (counts == counts.T).all()
    if sample.rows is not None or not fits:
        raise InputError("np_obs goes with a matrix. Give the rows behind each of its cells.")
    return replace(sample, n_obs=sample.n_obs or round(counts.max())), counts


def _as_scored(sample: Sample, rows: pd.DataFrame | None) -> Sample:
    """Imputed rows are scored by their own correlations, unless another kind was fitted."""
    if rows is None or rows is sample.rows:
        return sample
    table = read_correlations(rows)[0] if sample.pairwise_pearson else sample.table
    return replace(sample, table=table, rows=rows)


def fa_weights(
    method: ScoreMethod,
    sample: Sample,
    loadings: pd.DataFrame,
    correlations: pd.DataFrame | None,
    departures: Departures,
) -> pd.DataFrame:
    pattern, matrix = loadings.to_numpy(), sample.matrix
    phi = np.eye(pattern.shape[1]) if correlations is None else correlations.to_numpy()
    communalities = (pattern @ phi * pattern).sum(axis=1)
    psi, singular = matrix.diagonal() - communalities, is_singular(sample.values)
    weights = score_weights(method, matrix, pattern, phi, psi, singular=singular)
    if method == "Harman":  # psych regresses the pattern on the model's correlations
        implied = pattern @ phi @ pattern.T + np.diag(1 - communalities)
        weights = departures.choose("harman_weights", weights, np.linalg.solve(implied, pattern))
    if method in ("model", "Harman"):  # psych does not have the first
        return pd.DataFrame(weights, loadings.index, loadings.columns)

    # Each of psych's faults swaps one ingredient.
    if noise := _noise_in_r(method, sample):
        departures.note(noise)
    elif (other := _matrix_in_r(sample)) is not None:
        values = eigenvalues(cov2cor(other))
        if method == "tenBerge" and (values[-1] < 0 or is_singular(values)):
            departures.note(Deviation("pearson_weights", None, noise=True))
        else:
            in_r = score_weights(method, other, pattern, phi, psi, singular=is_singular(values))
            weights = departures.choose("pearson_weights", weights, in_r)
            if departures.as_r:
                matrix, singular = other, is_singular(values)
    if sample.covar and method in ("Bartlett", "Anderson"):
        in_r = score_weights(method, matrix, pattern, phi, 1 - communalities)
        weights = departures.choose("unit_variances", weights, in_r)
        psi = 1 - communalities if departures.as_r else psi
    if len(phi) == 1 and method in ("tenBerge", "Anderson"):
        unscaled = pattern / psi[:, None]
        if method == "tenBerge":
            unscaled = score_weights("regression", matrix, pattern, phi, psi, singular=singular)
        # psych's scale factor is taken for the size of an identity matrix.
        if int(np.linalg.norm(weights) / np.linalg.norm(unscaled)) == 1:
            weights = departures.choose("one_factor_scaling", weights, unscaled)
        else:
            fails_with_one_factor(f"scores={method!r}", departures)
    return pd.DataFrame(weights, loadings.index, loadings.columns)


def fails_with_one_factor(option: str, departures: Departures, *, noise: bool = False) -> None:
    if departures.as_r:
        raise Refusal(f"R fails at {option} with one factor. Leave out as_r=True.", "out_of_range")
    departures.note(Deviation("one_factor_scaling", None, noise))


def _noise_in_r(method: ScoreMethod, sample: Sample) -> Deviation | None:
    if sample.rows is not None and len(sample.rows) == len(sample.table):
        # psych takes a square table of raw data for the matrix itself.
        return Deviation("pearson_weights", None, noise=True)
    definite = is_positive_definite(sample.values)
    if sample.inverts_by_accident or (method == "tenBerge" and not definite):
        return Deviation("singular_weights", None, noise=True)
    return None


def _matrix_in_r(sample: Sample) -> Floats | None:
    """The matrix that psych takes its weights from, if that is not the one that it fitted."""
    if sample.pairwise_pearson:
        return None
    source = sample.given if sample.rows is None else read_correlations(sample.rows)[0]
    other = np.asarray(source, dtype=float)
    return None if np.allclose(other, sample.matrix, rtol=0, atol=1e-12) else other
