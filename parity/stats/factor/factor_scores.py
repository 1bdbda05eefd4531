"""Scoring rows on factors already found, as psych's `factor.scores` and R's `predict`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.stats.conventions import r_conventions
from parity.stats.correlation.matrices import is_matrix, read_correlations, refuse_constants
from parity.stats.deviations import Departures, Deviation
from parity.stats.display import Block, Result
from parity.stats.factor.fa import fa_weights
from parity.stats.factor.factanal import Factanal
from parity.stats.factor.fit import determinacy, score_correlations
from parity.stats.factor.model import FactorModel
from parity.stats.factor.sample import Sample
from parity.stats.factor.scores import (
    ImputeOrNot,
    imputed,
    matching_columns,
    psych_scores,
    score,
    weighted,
)
from parity.stats.inputs import Data, check_choice, check_flags, numeric_frame, square_by_name
from parity.stats.pca.components import Components
from parity.stats.pca.factominer import Cloud, FactoMineRPca

Method = Literal[
    "Thurstone", "regression", "tenBerge", "Anderson", "Bartlett", "Harman", "components"
]


@dataclass(frozen=True, repr=False, eq=False)
class FactorScores(Result):
    """Scores on k factors of p variables.

    Attributes
    ----------
    scores : DataFrame or None
        Rows × k. None if a matrix was given.
    weights : DataFrame
        p × k: for the standardised variables.
    r_scores : DataFrame
        k × k: the correlations of the scores.
    r2 : Series or None
        Each factor's squared multiple correlation with the variables. None for an improper
        solution.
    deviations : tuple of Deviation
        Each way in which the result differs from R's, unless `as_r` was set.
    """

    scores: pd.DataFrame | None
    weights: pd.DataFrame
    r_scores: pd.DataFrame
    r2: "pd.Series[float] | None"
    deviations: tuple[Deviation, ...]

    def _blocks(self) -> Iterable[Block]:
        yield from ("Score weights", self.weights, "Correlations of the scores", self.r_scores)
        yield from (f"Differs from R: {deviation}." for deviation in self.deviations)


@r_conventions()
def factor_scores(
    x: Data,
    f: FactorModel | Data,
    phi: Data | None = None,
    method: Method = "tenBerge",
    rho: Data | None = None,
    missing: bool = False,
    impute: ImputeOrNot = "none",
    grice: bool = False,
    *,
    as_r: bool = False,
) -> FactorScores:
    """Score rows on factors that are already found, as psych's ``factor.scores``.

    The rows are standardised by themselves, and the weights come from their own correlations.

    Parameters
    ----------
    x : DataFrame or array
        Raw data, or a correlation matrix for the weights alone. A table's columns are matched by
        name.
    f : FactorModel, DataFrame or array
        A result of `fa`, `principal` or `factanal`, or a pattern of loadings.
    phi : DataFrame or array, optional
        The factor correlations. By default those of `f`, if it is a fit.
    method : str, default "tenBerge"
        "Thurstone" (or "regression"), "tenBerge", "Anderson", "Bartlett" or "Harman"; or
        "components", which multiplies the unstandardised rows by the loadings.
    rho : DataFrame or array, optional
        The correlations to take the weights from, such as polychoric ones.
    missing : bool, default False
        Impute missing values by `impute`.
    impute : {"none", "median", "mean"}, default "none"
        What to impute. As in R, naming one also gives the scores unit variance, and without
        `missing` a row is scored on the answers that it has.
    grice : bool, default False
        Take `r2` from the observed correlations, not from the model's.
    as_r : bool, default False
        Give R's number even where it fails its own definition. See `deviations` in the result.

    Returns
    -------
    FactorScores
        `scores`, `weights`, `r_scores` and `r2`.

    References
    ----------
    Grice, J. W. (2001). Computing and evaluating factor scores. Psychological Methods, 6, 430-450.

    Examples
    --------
    >>> import parity
    >>> x = parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]]
    >>> fit = parity.fa(x, 2)
    >>> parity.factor_scores(x, fit).scores.std().round(2).tolist()
    [1.0, 1.0]
    """

    check_choice("method", method, Method)
    check_choice("impute", impute, ImputeOrNot)
    check_flags(missing=missing, grice=grice, as_r=as_r)
    loadings, correlations = read_solution(f, phi, x)
    r, rows = read_variables(x, loadings.index, "x")
    if rho is not None:
        r = read_variables(rho, loadings.index, "rho")[0]
    sample, departures = Sample(r, None, None, pairwise_pearson=True), Departures(as_r)
    if method == "components":
        weights = loadings
        scores = None if rows is None else (imputed(rows, impute) if missing else rows).dot(weights)
    else:
        weights = fa_weights(method, sample, loadings, correlations, departures)
        scores = psych_scores(rows, weights, missing, impute).scores
    r2 = determinacy(sample, loadings, correlations, grice, departures)
    r_scores = score_correlations(sample, weights.to_numpy(), weights.columns)
    return FactorScores(scores, weights, r_scores, r2, departures.found)


def read_solution(
    f: FactorModel | Data, phi: Data | None, x: Data
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    if isinstance(f, FactorModel):
        if not np.allclose(f.correlation.to_numpy().diagonal(), 1):
            raise InputError("f is a fit to covariances. Use its own scores, or f.predict(x).")
        loadings, phi = f.loadings, f.phi if phi is None else phi
    else:
        loadings = numeric_frame(f)
        if isinstance(loadings.index, pd.RangeIndex):
            variables = numeric_frame(x).columns
            if len(variables) != len(loadings):
                raise InputError(f"f needs a row for each of the {len(variables)} variables of x.")
            loadings.index = variables
    if loadings.isna().any(axis=None):
        raise InputError("The loadings have missing values. Give the full matrix.")
    return loadings, None if phi is None else square_by_name("phi", phi, loadings.columns)


def read_variables(
    data: Data, variables: "pd.Index[str]", what: str
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The correlations of the model's variables, and their rows if those were given."""
    frame = matching_columns(data, variables, what)
    if isinstance(data, pd.DataFrame) and len(data) == data.shape[1]:
        numbers = data.select_dtypes("number")
        if is_matrix(numbers):
            frame = frame.iloc[numbers.columns.get_indexer(variables)]
    return read_correlations(frame)


@r_conventions()
def predict(
    object: FactorModel | Components | FactoMineRPca,
    data: Data | None = None,
    old_data: Data | None = None,
    *,
    newdata: Data | None = None,
    missing: bool = False,
    impute: ImputeOrNot = "none",
) -> pd.DataFrame | Cloud:
    """Score new rows by R's own rule for the kind of fit, as R's ``predict``.

    For `prcomp`, `princomp` and `factominer_pca`, the rule is the training data's centres and
    scales. For `principal` and `fa`, the new rows are standardised by themselves unless `old_data`
    is given, so a row's score depends on the other rows. ``fit.predict(data)`` always keeps the
    training means.

    Parameters
    ----------
    object : FactorModel, Components or FactoMineRPca
        A result of `prcomp`, `princomp`, `factominer_pca`, `principal` or `fa`.
    data : DataFrame or array, optional
        The rows to score. A table's columns are matched by name. By default, the fit's own scores
        are returned.
    old_data : DataFrame or array, optional
        The rows whose means and standard deviations to use, for `principal` and `fa`.
    newdata : DataFrame or array, optional
        `data`, as R calls it for `prcomp` and `princomp`.
    missing : bool, default False
        Score incomplete rows too. With `impute`, the rows are then standardised after imputing, not
        before.
    impute : {"none", "median", "mean"}, default "none"
        Put this value of the new rows in place of a missing one.

    Returns
    -------
    DataFrame or Cloud
        Rows × factors. For `factominer_pca`, as in R, `coord` with `cos2` and `dist`.

    References
    ----------
    Grice, J. W. (2001). Computing and evaluating factor scores. Psychological Methods, 6, 430-450.

    Examples
    --------
    >>> import parity
    >>> x = parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]]
    >>> fit = parity.principal(x.head(365), 2)
    >>> float(parity.predict(fit, x.tail(365)).mean().abs().max().round(6))
    0.0
    """

    check_choice("impute", impute, ImputeOrNot)
    check_flags(missing=missing)
    if not isinstance(object, FactorModel | Components | FactoMineRPca) or isinstance(
        object, Factanal
    ):
        advice = "Use fit.predict(data)." if isinstance(object, Factanal) else "Give one of those."
        raise InputError(
            f"predict takes prcomp, princomp, factominer_pca, principal and fa only. {advice}"
        )
    if data is not None and newdata is not None:
        raise InputError("data and newdata are one argument. Give one of them.")
    data = newdata if data is None else data
    if data is None:
        if isinstance(object, FactoMineRPca):
            return object.ind
        if object.scores is None:
            raise InputError("The fit has no scores of its own. Give the rows to score as data.")
        return object.scores
    if isinstance(object, Components | FactoMineRPca):
        if old_data is not None or missing or impute != "none":
            raise InputError(
                "old_data, missing and impute are for principal and fa. Leave them out."
            )
        return object.predict(data)
    if object.weights is None:
        raise InputError("This fit has no score weights. Fit again with scores='regression'.")
    if missing and old_data is not None:
        raise InputError("R ignores old_data under missing=True. Give impute alone.")
    variables = object.weights.index
    rows = matching_columns(data, variables, "data")
    filled = imputed(rows, "mean" if missing and impute == "none" else impute)
    norm = filled if missing and impute != "none" else rows
    if old_data is not None:
        norm = matching_columns(old_data, variables, "old_data")
    refuse_constants(norm, "so it cannot be standardised by itself, as fit.predict(data) need not")
    _, centres, spreads = score(norm, object.weights)
    return weighted(filled, object.weights, np.asarray(centres), np.asarray(spreads))
