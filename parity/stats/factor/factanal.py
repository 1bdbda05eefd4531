"""Maximum-likelihood factor analysis, as R's `factanal`, along the path of R's optimiser."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

from parity.errors import InputError, Refusal
from parity.stats.conventions import r_conventions
from parity.stats.correlation.cor import NA_ACTIONS, NaAction, chosen_rows, cor, refuse_missing
from parity.stats.correlation.matrices import is_matrix, refuse_singular, refuse_undefined
from parity.stats.deviations import Departures, Deviation
from parity.stats.factor.extraction import (
    LOWEST_UNIQUENESS,
    PARSCALE,
    PATIENT_ITERATIONS,
    Likelihood,
)
from parity.stats.factor.fit import chi_square, most_factors
from parity.stats.factor.model import FactorModel, counted, shared_fields
from parity.stats.factor.sample import Sample, check_row_count, read_matrix
from parity.stats.factor.scores import ScoreMethod, score, score_weights
from parity.stats.inputs import Data, Floats, check_choice, check_count, check_number, numeric_frame
from parity.stats.numerics.lbfgsb import R_ITERATIONS, Minimum, minimise
from parity.stats.numerics.memo import once
from parity.stats.numerics.random import RandomStream, Seed
from parity.stats.numerics.threads import threads_for
from parity.stats.rotation.gradient_projection import Algorithm
from parity.stats.rotation.options import RotationOptions, spelt_out
from parity.stats.rotation.orientation import (
    arranged,
    descending_order,
    numbered,
    rotate_solution,
    signed,
)
from parity.stats.rotation.rotate import PROMAX, Rotate, Rotation
from parity.stats.scaling import by_name


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Factanal(FactorModel):
    """The result of `factanal`. It has every attribute of `FactorModel`.

    Attributes
    ----------
    objective : float
        The discrepancy of the likelihood at the solution.
    """

    objective: float

    @property
    def rotmat(self) -> pd.DataFrame | None:
        """`rot_mat`, as `factanal` spells it."""
        return self.rot_mat

    def _sums_of_squares(self) -> "pd.Series[float]":
        """As `factanal` prints them: of the pattern alone, even if the factors correlate."""
        return (self.loadings**2).sum()

    def _title(self) -> str:
        return "Maximum-likelihood factor analysis"


@r_conventions(
    abbreviated=("scores",),
    display_only=("trace",),
    spellings=NA_ACTIONS,
    lists={"control": {}, "covmat": {"cov": "covmat", "n.obs": "n.obs"}},
)
@spelt_out
def factanal(
    x: Data | None = None,
    factors: int | None = None,
    *,
    covmat: Data | None = None,
    n_obs: int | None = None,
    subset: Data | None = None,
    na_action: NaAction = "fail",
    start: Data | None = None,
    scores: ScoreMethod = "none",
    rotation: Rotate = "varimax",
    normalize: bool | None = None,
    algorithm: Algorithm = "bb",
    nstart: int = 1,
    seed: Seed | None = None,
    lower: float = LOWEST_UNIQUENESS,
    maxit: int = R_ITERATIONS,
    as_r: bool = False,
    **options: Unpack[RotationOptions],
) -> Factanal:
    """Fit common factors by maximum likelihood, as R's ``factanal``.

    Parameters
    ----------
    x : DataFrame or array, optional
        Raw data.
    factors : int
        The number of factors.
    covmat : DataFrame or array, optional
        A covariance or correlation matrix in place of `x`, or a dict with "cov" and "n.obs".
    n_obs : int, optional
        The number of rows behind a matrix. Tests of fit need it.
    subset : Series or array of bool, optional
        Which rows to use.
    na_action : {"fail", "omit", "exclude"}, default "fail"
        Refuse incomplete rows, leave them out, or leave them out of the fit and score them NaN.
    start : array, optional
        Uniquenesses to start from, one set in each column.
    scores : str, default "none"
        "regression" (or "Thurstone"), "Bartlett", "tenBerge", "Anderson", "Harman", "model"
        (regression on the fitted matrix) or "none". With `covmat`, only the weights are given.
    rotation : str, default "varimax"
        "none"; the orthogonal "varimax", "Varimax" (GPArotation's), "quartimax", "equamax", "cfT",
        "geominT", "bentlerT", "varimin", "bifactor" or "targetT"; or the oblique "promax",
        "Promax", "promax_spss", "cluster", "oblimin", "quartimin", "cfQ", "geominQ", "bentlerQ",
        "oblimax", "simplimax", "biquartimin" or "targetQ".
    normalize : bool, optional
        Kaiser's normalisation. By default it is used for "varimax" alone.
    algorithm : {"bb", "legacy"}, default "bb"
        The steps of gradient projection: those of GPArotation 2026, or of the releases before it.
    nstart : int, default 1
        The number of starts. All but the first are random.
    seed : int or array of int, optional
        The argument of R's ``set.seed``, or the whole of ``.Random.seed``. The draws are then R's.
    lower : float, default 0.005
        The least that a uniqueness may be.
    maxit : int, default 100
        The iterations after which R gives up. The search goes on from there unless `as_r` is set.
    eps, gam, kappa, delta, k, pro_m, target, tmat : optional
        Handed on to the rotation: see its function. `pro_m` is the power of promax.
    as_r : bool, default False
        Give R's number even where it fails its own definition. See `deviations` in the result.

    Returns
    -------
    Factanal
        `loadings`, `phi`, `structure`, `communality`, `uniquenesses`, `variance`, `weights` and
        `scores`; the test in `statistic`, `dof` and `pval`; and `predict` for new rows.

    References
    ----------
    Jöreskog, K. G. (1967). Some contributions to maximum likelihood factor analysis. Psychometrika,
    32, 443-482.

    Examples
    --------
    >>> import parity
    >>> x = parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]]
    >>> parity.factanal(x, 2).loadings.round(2)
                   Factor1  Factor2
    sessions          0.97     0.07
    searches          0.86     0.05
    ad_clicks         0.62     0.01
    support_calls     0.05     0.94
    complaints        0.02     0.75
    cancellations     0.06     0.70
    """
    check_choice("scores", scores, ScoreMethod)
    check_choice("rotation", rotation, Rotate)
    count = check_count("factors", factors)
    check_number("lower", lower, 0, 1, strictly=True)
    rows, scored = (None, None) if x is None else chosen_rows(x, subset, na_action)
    sample = _read(rows, covmat, n_obs, count)
    departures = Departures(as_r)

    likelihood = Likelihood(sample.matrix, count)
    starts = _usual_starts(sample, count, nstart, seed) if start is None else _starts(start, sample)
    noise = sample.nearly_singular
    limit = check_count("maxit", maxit)
    patience = limit if as_r else max(limit, PATIENT_ITERATIONS)
    search = partial(
        minimise, likelihood, lower=lower, upper=1, scale=PARSCALE, iterations=patience
    )
    with threads_for(len(sample.table)):  # set once, and not for each step
        # A screening fits the same model for each of its rotations.
        question = "factanal", count, lower, patience, np.array(starts).tobytes()
        ends = once(question, sample.matrix, lambda: [search(one) for one in starts])
    best = _best(likelihood, ends, lower, limit, noise, departures)
    loadings = likelihood.loadings(best.point)
    order = descending_order(loadings, (loadings**2).sum(axis=0))
    unrotated = signed(loadings[:, order], sample.table.index, "Factor")

    normalize = rotation == "varimax" if normalize is None else normalize
    raw = rotate_solution(unrotated, rotation, normalize, departures, algorithm, **options)
    # GPArotation hands factanal the factor correlations, which then count in the sorting.
    rotmat = arranged(raw, "Factor", with_phi=rotation not in PROMAX).rotmat
    final = replace(raw, rotmat=rotmat.set_axis(numbered("Factor", count), axis=1))
    weights = _weights(scores, sample, final, best.point, departures)
    test = chi_square(best.value, len(sample.table), count, sample.n_obs)
    if test.dof == 0:
        test = test._replace(statistic=None)
    return Factanal(
        **shared_fields(sample, final, score(scored, weights, like=rows), test),
        values=counted(sample.values),
        rot_mat=None if rotation == "none" or count == 1 else final.rotmat,
        uniquenesses=pd.Series(best.point, unrotated.index),
        weights=weights,
        heywood=tuple(unrotated.index[np.isclose(best.point, lower, atol=0)]),
        converged=final.converged,
        deviations=departures.found,
    )


def _read(
    rows: pd.DataFrame | None, covmat: Data | None, n_obs: int | None, factors: int
) -> Sample:
    """The refusals come in R's order."""
    if covmat is not None and rows is None:
        sample = read_matrix(numeric_frame(covmat), n_obs)
        _refuse_size(len(sample.table), factors)
    elif rows is not None and covmat is None:
        if len(rows) > 2 and is_matrix(rows):
            raise InputError("x is a correlation or covariance matrix. Give it as covmat=.")
        check_row_count(rows, n_obs)
        refuse_missing(rows, "Give na_action='omit', or pairwise correlations as covmat=.")
        _refuse_size(rows.shape[1], factors)
        sample = Sample(cor(rows), rows, len(rows))
        refuse_undefined(sample.table, rows)
    else:
        raise InputError("Give either the raw data as x, or their matrix as covmat.")
    refuse_singular(sample.table, "so it has no likelihood", sample.n_obs)
    return sample


def _refuse_size(variables: int, factors: int) -> None:
    if variables < 3:
        raise Refusal(
            f"Factor analysis needs three variables or more, not {variables}.", "too_few_variables"
        )
    if factors > most_factors(variables):
        raise Refusal(
            f"{factors} factors are too many for {variables} variables. "
            f"Fit at most {most_factors(variables)}.",
            "too_many_factors",
        )


def _usual_starts(sample: Sample, factors: int, nstart: int, seed: Seed | None) -> list[Floats]:
    size = len(sample.table)
    first = (1 - factors / (2 * size)) / np.linalg.inv(sample.matrix).diagonal()
    levels = RandomStream(seed).uniform(check_count("nstart", nstart) - 1)
    return [first, *(np.full(size, level) for level in levels)]


def _starts(start: Data, sample: Sample) -> list[Floats]:
    columns = numeric_frame(by_name("start", start, sample.table.columns)).to_numpy()
    if len(columns) != len(sample.table) or np.isnan(columns).any():
        raise InputError(f"start needs a uniqueness for each of the {len(sample.table)} variables.")
    return list(columns.T)


def _best(
    likelihood: Likelihood,
    ends: list[Minimum],
    lower: float,
    maxit: int,
    noise: bool,
    departures: Departures,
) -> Minimum:
    """The best of the starts that converge as in R or, if none does, the best optimum."""
    in_time = [end for end in ends if end.converged and end.iterations <= maxit]
    if in_time and (departures.as_r or not noise):
        return min(in_time, key=lambda end: end.value)
    if departures.as_r:
        raise Refusal(
            f"The search did not converge in {maxit} iterations, where R gives up too. "
            "Leave out as_r=True to go on, or raise maxit or nstart.",
            "no_convergence",
        )
    departures.note(Deviation("optimiser_gave_up", None, noise))
    return likelihood.optimum(min(ends, key=lambda end: end.value).point, lower)


def _weights(
    method: ScoreMethod, sample: Sample, rotation: Rotation, psi: Floats, departures: Departures
) -> pd.DataFrame | None:
    if method == "none":
        return None
    loadings, identity = rotation.loadings, np.eye(len(rotation.rotmat))
    phi = identity if rotation.phi is None else rotation.phi.to_numpy()
    weights = score_weights(method, sample.matrix, loadings.to_numpy(), phi, psi)
    if method == "regression" and rotation.method in PROMAX and sample.rows is not None:
        weights = departures.choose("scores_without_phi", weights, weights @ np.linalg.inv(phi))
    return pd.DataFrame(weights, loadings.index, loadings.columns)
