"""Unrotated principal components, as R's `prcomp` and `princomp`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from parity.errors import InputError, Refusal
from parity.stats.conventions import r_conventions
from parity.stats.correlation.cor import NA_ACTIONS, NaAction, chosen_rows, refuse_missing
from parity.stats.correlation.matrices import refuse_asymmetry, refuse_shuffled
from parity.stats.display import Block, Plots, Result
from parity.stats.factor.scores import matching_columns, weighted
from parity.stats.inputs import (
    Data,
    Floats,
    check_count,
    check_flags,
    check_number,
    numeric_frame,
    quoted,
)
from parity.stats.numerics.linalg import eigen, is_zero, singular_axes
from parity.stats.scaling import PerColumn, centres_and_spreads, per_column

_IF_MISSING = "Give na_action='omit', or use principal, which deletes pairwise."


@dataclass(frozen=True, repr=False, eq=False)
class Components(Result, Plots):
    """Unrotated principal components, with eigenvectors of unit length.

    Attributes
    ----------
    sdev : Series
        The standard deviation of every component.
    loadings : DataFrame
        The eigenvectors: variables × components.
    center : Series or None
        What was subtracted from each variable. None after a fit to a matrix, which does not hold
        the means.
    scale : Series
        What each variable was divided by.
    scores : DataFrame or None
        Rows × components.
    """

    _SCREE_AXES = ("Component", "Variance")

    sdev: "pd.Series[float]"
    loadings: pd.DataFrame
    center: "pd.Series[float] | None"
    scale: "pd.Series[float]"
    scores: pd.DataFrame | None

    def summary(self) -> pd.DataFrame:
        """The importance of each component."""
        share = self.sdev**2 / (self.sdev**2).sum()
        rows = {
            "Standard deviation": self.sdev,
            "Proportion of Variance": share,
            "Cumulative Proportion": share.cumsum(),
        }
        return pd.DataFrame(rows).T

    def predict(self, newdata: Data) -> pd.DataFrame:
        """Score new rows with the centres and scales of the fit. Columns are matched by name."""
        if self.center is None:
            raise InputError("A fit to a matrix has no means to centre by. Fit the raw data.")
        rows = matching_columns(newdata, self.loadings.index, "newdata")
        centres, spreads = (np.asarray(one, dtype=float) for one in (self.center, self.scale))
        return weighted(rows, self.loadings, centres, spreads)

    def _plotted(self) -> tuple["pd.Series[float]", pd.DataFrame, pd.DataFrame | None]:
        """The eigenvectors as they are, with the scores that belong to them."""
        return self.sdev**2, self.loadings, self.scores

    def _blocks(self) -> Iterator[Block]:
        yield "Importance of components:"
        # Deviations are in the data's units, which three places may not reach.
        deviations = {"Standard deviation": self.sdev.map("{:.4g}".format)}
        yield self.summary().T.map("{:.3f}".format).assign(**deviations).T
        yield "Eigenvectors:"
        yield self.loadings


@dataclass(frozen=True, repr=False, eq=False)
class Prcomp(Components):
    """The result of `prcomp`: `Components`, with R's names for two of its attributes.

    Attributes
    ----------
    rotation : DataFrame
        The eigenvectors, `loadings`.
    x : DataFrame or None
        The `scores`.
    """

    @property
    def rotation(self) -> pd.DataFrame:
        return self.loadings

    @property
    def x(self) -> pd.DataFrame | None:
        return self.scores


@r_conventions(spellings=NA_ACTIONS)
def prcomp(
    x: Data,
    retx: bool = True,
    center: PerColumn = True,
    scale: PerColumn = False,
    tol: float | None = None,
    rank: int | None = None,
    *,
    subset: Data | None = None,
    na_action: NaAction = "fail",
) -> Prcomp:
    """Find principal components by the singular value decomposition, as R's ``prcomp``.

    Variances have the divisor n − 1. As in R, the signs are whichever LAPACK gives.

    Parameters
    ----------
    x : DataFrame or array
        Raw data.
    retx : bool, default True
        Score the rows.
    center : bool or array, default True
        Whether to subtract the means, or what to subtract from each column.
    scale : bool or array, default False
        Whether to divide by the standard deviations, or the divisor of each column.
    tol : float, optional
        Keep only the components whose standard deviation exceeds this share of the first one's.
    rank : int, optional
        Keep at most this many components.
    subset : Series or array of bool, optional
        Which rows to use.
    na_action : {"fail", "omit", "exclude"}, default "fail"
        Refuse incomplete rows, leave them out, or leave them out of the fit and score them NaN.

    Returns
    -------
    Prcomp
        `sdev`, the eigenvectors `rotation`, the scores `x`, `summary()` and `predict`.

    References
    ----------
    Mardia, K. V., Kent, J. T. and Bibby, J. M. (1979). Multivariate Analysis. Academic Press.

    Examples
    --------
    >>> import parity
    >>> x = parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]]
    >>> parity.prcomp(x, scale=True).sdev.round(2).tolist()
    [1.58, 1.45, 0.71, 0.69, 0.51, 0.39]
    """
    check_flags(retx=retx)
    if tol is not None:
        check_number("tol", tol, 0, 1)
    most = None if rank is None else check_count("rank", rank)
    frame, scored = chosen_rows(x, subset, na_action)
    refuse_missing(frame, _IF_MISSING)
    centres, spreads = centres_and_spreads(frame, center, scale)
    _refuse_constant(frame.columns, spreads, "it cannot be scaled to unit variance")
    standard = frame.to_numpy() - centres
    standard /= spreads
    singular_values, axes = singular_axes(standard)
    names = [f"PC{number}" for number in range(1, len(axes) + 1)]
    rotation = pd.DataFrame(axes.T, index=frame.columns, columns=names)
    if tol is not None:
        rotation = rotation.loc[:, singular_values > tol * singular_values[0]]
    rotation = rotation.iloc[:, :most]
    return Prcomp(
        sdev=pd.Series(singular_values / np.sqrt(max(1, len(frame) - 1)), index=names),
        loadings=rotation,
        center=pd.Series(centres, index=frame.columns),
        scale=pd.Series(spreads, index=frame.columns),
        scores=weighted(scored, rotation, centres, spreads) if retx else None,
    )


@r_conventions(spellings=NA_ACTIONS, lists={"covmat": {"cov": "covmat", "center": "center"}})
def princomp(
    x: Data | None = None,
    cor: bool = False,
    scores: bool = True,
    covmat: Data | None = None,
    fix_sign: bool = True,
    *,
    center: Data | None = None,
    subset: Data | None = None,
    na_action: NaAction = "fail",
) -> Components:
    """Find principal components by the eigenvectors of the covariances, as R's ``princomp``.

    Variances have the divisor n.

    Parameters
    ----------
    x : DataFrame or array, optional
        Raw data.
    cor : bool, default False
        Decompose the correlations instead.
    scores : bool, default True
        Score the rows.
    covmat : DataFrame or array, optional
        A covariance matrix in place of `x`, or a dict with "cov" and perhaps "center", as R's list.
    fix_sign : bool, default True
        Start each eigenvector with a number that is not negative.
    center : Series or array, optional
        The means that belong to `covmat`, with which `x` and new rows can be scored.
    subset : Series or array of bool, optional
        Which rows to use.
    na_action : {"fail", "omit", "exclude"}, default "fail"
        Refuse incomplete rows, leave them out, or leave them out of the fit and score them NaN.

    Returns
    -------
    Components
        `sdev`, the eigenvectors `loadings`, `scores`, `summary()` and `predict`.

    References
    ----------
    Mardia, K. V., Kent, J. T. and Bibby, J. M. (1979). Multivariate Analysis. Academic Press.

    Examples
    --------
    >>> import parity
    >>> x = parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]]
    >>> parity.princomp(x, cor=True).sdev.round(2).tolist()
    [1.58, 1.45, 0.71, 0.69, 0.51, 0.39]
    """
    check_flags(cor=cor, scores=scores, fix_sign=fix_sign)
    rows = means = None
    if x is not None and covmat is None and center is None:
        frame, rows = chosen_rows(x, subset, na_action)
        _refuse_incomplete(frame)
        means = centres_and_spreads(frame, True, False)[0]
        centred = frame.to_numpy() - means
        covariance = pd.DataFrame(centred.T @ centred / len(frame), frame.columns, frame.columns)
    elif covmat is not None and (x is None or center is not None):
        covariance = _matrix(covmat)
        means = None if center is None else per_column("center", center, covariance)
        if x is not None:
            rows = chosen_rows(matching_columns(x, covariance.columns, "x"), subset, na_action)[1]
    else:
        raise InputError(
            "Give either x, the data, or covmat, their covariance matrix. To score x on the "
            "components of covmat, give center too."
        )
    variables = covariance.columns
    spreads = np.sqrt(np.diag(covariance)) if cor else np.ones(len(variables))
    _refuse_constant(variables, spreads, "its correlations are undefined")
    variances, vectors = eigen(covariance.to_numpy() / np.outer(spreads, spreads))
    if variances[-1] < 0 and not is_zero(variances)[-1]:
        raise Refusal(
            f"covmat has a negative eigenvalue ({variances[-1]:.3g}), so it is no covariance "
            "matrix. Use complete rows, or cor_smooth.",
            "singular",
        )
    if fix_sign:
        vectors = vectors * np.where(vectors[0] < 0, -1, 1)
    names = [f"Comp.{number}" for number in range(1, len(variables) + 1)]
    loadings = pd.DataFrame(vectors, index=variables, columns=names)
    return Components(
        sdev=pd.Series(np.sqrt(np.maximum(variances, 0)), index=names),
        loadings=loadings,
        center=None if means is None else pd.Series(means, index=variables),
        scale=pd.Series(spreads, index=variables),
        scores=weighted(rows, loadings, means, spreads)
        if scores and rows is not None and means is not None
        else None,
    )


def _refuse_constant(variables: "pd.Index[str]", spreads: Floats, consequence: str) -> None:
    if not spreads.all():
        raise Refusal(
            f"Column {quoted(variables[spreads == 0][0])} is constant, so {consequence}. "
            "Drop it or screen the data first.",
            "constant",
        )


def _refuse_incomplete(frame: pd.DataFrame) -> None:
    if len(frame) < frame.shape[1]:
        raise Refusal(
            f"princomp needs at least as many rows as its {frame.shape[1]} variables, and has "
            f"{len(frame)}. Use prcomp.",
            "too_few_rows",
        )
    refuse_missing(frame, _IF_MISSING)


def _matrix(covmat: Data) -> pd.DataFrame:
    matrix = numeric_frame(covmat)
    refuse_shuffled(matrix)
    if len(matrix) != matrix.shape[1] or (np.diag(matrix) < 0).any():
        raise InputError("covmat is no covariance matrix. Give a square one, or the data as x.")
    refuse_missing(matrix, "Give a complete matrix.")
    refuse_asymmetry(matrix)
    return matrix.set_axis(matrix.columns)
