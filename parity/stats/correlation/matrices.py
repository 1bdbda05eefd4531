"""Recognising, checking and smoothing a correlation matrix, given as such or as raw data."""

import numpy as np
import pandas as pd
from scipy.linalg import issymmetric

from parity.errors import InputError, Refusal, warn
from parity.stats.conventions import r_conventions
from parity.stats.correlation.cor import Method, Use, cor
from parity.stats.inputs import Data, Floats, Integers, check_number, numeric_frame, quoted
from parity.stats.numerics.linalg import (
    eigen,
    eigenvalues,
    is_clearly_definite,
    is_positive_definite,
    is_singular,
    is_zero,
)

_ROUNDING = 1e-8
_TYPED = 1e-3
_MAX_NAMES = 8


def is_correlation(frame: pd.DataFrame, tolerance: float = _ROUNDING) -> bool:
    """Square, with ones on the diagonal and nothing beyond ±1. See also `asymmetric_cells`."""
    values = frame.to_numpy(dtype=float, na_value=np.nan)
    return (
        len(values) == values.shape[1]
        and bool(np.abs(values.diagonal() - 1).max() <= tolerance)
        and not ((values > 1 + tolerance).any() or (values < -1 - tolerance).any())
    )


def asymmetric_cells(frame: pd.DataFrame, tolerance: float = _ROUNDING) -> Integers:
    """The row and column of each cell that differs from its mirror image. A blank never does."""
    values = frame.to_numpy(dtype=float, na_value=np.nan)
    return np.argwhere(np.abs(values - values.T) > tolerance * np.maximum(1, np.abs(values)))


def is_symmetric_correlation(frame: pd.DataFrame, tolerance: float = _ROUNDING) -> bool:
    """Whether a table is a correlation matrix, whole or as one triangle."""
    return is_correlation(frame, tolerance) and not len(asymmetric_cells(frame, tolerance))


def is_matrix(frame: pd.DataFrame) -> bool:
    """Whether a table is meant as correlations or covariances, even if mistyped, and not as data.

    R asks only whether it is symmetric, and so fits a matrix with one slip as p rows of raw data.
    """
    values = frame.to_numpy()
    if len(values) != values.shape[1]:
        return False
    if is_correlation(frame) or _labelled_alike(frame):
        return True
    roots = np.sqrt(np.abs(values.diagonal()))
    bounds, differences = np.outer(roots, roots), np.abs(values - values.T)
    if not (differences > _ROUNDING * bounds).any():
        return len(values) > 1
    if (
        len(values) < 4
        or not (values.diagonal() > 0).all()
        or (np.abs(values) > bounds * (1 + _ROUNDING)).any()
    ):
        return False
    above = np.triu_indices(len(values), 1)
    triangular = not (np.nan_to_num(values[above]).any() and np.nan_to_num(values.T[above]).any())
    return triangular or bool(np.mean(differences[above] <= _TYPED * bounds[above]) > 0.8)


def read_correlations(
    data: Data, use: Use = "pairwise", method: Method = "pearson"
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The correlations, all of them defined, and the raw data if that is what was given."""
    frame = numeric_frame(data)
    refuse_shuffled(frame)
    if is_correlation(frame):
        r, raw = frame.set_axis(frame.columns), None
        refuse_asymmetry(r)
    elif len(frame) > 2 and is_matrix(frame):
        raise InputError(
            "This is a covariance matrix: it is square, but its diagonal is not all ones. "
            "Give the correlation matrix or the raw data."
        )
    else:
        r, raw = cor(frame, use=use, method=method), frame
    refuse_undefined(r, raw)
    return r, raw


def refuse_undefined(r: pd.DataFrame, raw: pd.DataFrame | None) -> None:
    """Refuse a matrix with a missing correlation, naming the column or the pair."""
    undefined = np.isnan(r.to_numpy())
    if not undefined.any():
        return
    if raw is not None:
        refuse_constants(raw, "so its correlations are undefined")
    row, column = np.argwhere(undefined)[0]
    raise Refusal(
        f"The correlation of {quoted(r.columns[row])} and {quoted(r.columns[column])} is missing: "
        "too few rows have both, or one is constant in those rows. Drop one of them, or impute "
        "the missing values.",
        "missing_values",
    )


def refuse_constants(frame: pd.DataFrame, consequence: str) -> None:
    values = frame.to_numpy()
    constant = ~(np.fmin.reduce(values) < np.fmax.reduce(values))
    if not constant.any():
        return
    if len(frame) == 1:
        raise Refusal("One row leaves every column constant. Give more rows.", "constant")
    fault = "has no values" if np.isnan(values[:, constant.argmax()]).all() else "is constant"
    raise Refusal(
        f"Column {quoted(frame.columns[constant][0])} {fault}, {consequence}. "
        "Drop it or screen the data first.",
        "constant",
    )


def refuse_singular(r: pd.DataFrame, consequence: str, n_obs: int | None = None) -> None:
    """Refuse a matrix that is not positive definite, and say why it is not."""
    if is_clearly_definite(r.to_numpy()):
        return
    values = eigenvalues(r.to_numpy())
    if not is_singular(values):
        if values[-1] > 0:
            return
        fault = f"has a negative eigenvalue ({values[-1]:.3g})"
        remedy = "Pairwise deletion or rounding can do this. Use complete rows, or fewer variables."
    elif n_obs is not None and n_obs <= len(r):
        fault = "is singular"
        remedy = f"{len(r)} variables need more than {n_obs} rows. Use fewer variables."
    else:
        fault = "is singular"
        remedy = f"There is an exact linear relation among {_dependent(r)}. Drop one of them."
    raise Refusal(f"The correlation matrix {fault}, {consequence}. {remedy}", "singular")


def _dependent(r: pd.DataFrame) -> str:
    values, vectors = eigen(r.to_numpy())
    null = vectors[:, is_zero(values) | (np.abs(values) == np.abs(values).min())]
    names = [quoted(name) for name in r.columns[np.abs(null).max(axis=1) > 1e-6]]
    more = f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(names[:_MAX_NAMES]) + more


def _labelled_alike(frame: pd.DataFrame) -> bool:
    """The same names on the rows as on the columns, in any order."""
    rows, columns = frame.axes
    named = len(rows) == len(columns) and rows.inferred_type == "string"
    return named and (rows.equals(columns) or bool(columns.isin(rows).all()))


def refuse_shuffled(matrix: pd.DataFrame) -> None:
    """Cells are read by position, as in R, so labels that say otherwise are an error."""
    if not matrix.index.equals(matrix.columns) and _labelled_alike(matrix):
        raise InputError(
            "The matrix has its rows and its columns in different orders. "
            "Use matrix.loc[matrix.columns]."
        )


def refuse_asymmetry(r: pd.DataFrame) -> None:
    values = r.to_numpy()
    if issymmetric(values):
        return
    blank = np.isnan(values)
    if uneven := [*asymmetric_cells(r).tolist(), *np.argwhere(blank != blank.T).tolist()]:
        row, column = sorted(min(uneven))
        raise InputError(
            f"The matrix is not symmetric: {quoted(r.columns[row])} with "
            f"{quoted(r.columns[column])} is {values[row, column]:.9g} above the diagonal and "
            f"{values[column, row]:.9g} below it. Give both triangles, with the same numbers."
        )


@r_conventions()
def cor_smooth(x: Data, eig_tol: float = 1e-12) -> pd.DataFrame:
    """Make a correlation matrix positive definite, as psych's ``cor.smooth``.

    Small and negative eigenvalues are raised, and the unit diagonal is restored. A warning says how
    far the correlations moved.

    Parameters
    ----------
    x : DataFrame or array
        A correlation matrix, or raw data.
    eig_tol : float, default 1e-12
        Eigenvalues below this become 100 times this.

    Returns
    -------
    DataFrame
        The smoothed matrix. One that is positive definite already is unchanged.

    References
    ----------
    Wothke, W. (1993). Nonpositive definite matrices in structural modeling. In Bollen and Long
    (eds), Testing Structural Equation Models, 256-293. Sage.

    Examples
    --------
    >>> import parity
    >>> parity.cor_smooth([[1, 0.5], [0.5, 1]])
         V1   V2
    V1  1.0  0.5
    V2  0.5  1.0
    """
    check_number("eig_tol", eig_tol, 0, 0.01, strictly=True)
    r, _ = read_correlations(x)
    before = r.to_numpy()
    after = smoothed(before, eig_tol)
    if after is not before:
        warn(
            "The matrix was not positive definite. Smoothing moved its correlations by up to "
            f"{np.abs(after - before).max():.2g}.",
            stacklevel=3,
        )
    return pd.DataFrame(after, index=r.index, columns=r.columns)


def smoothed(r: Floats, eig_tol: float = 1e-12) -> Floats:
    """`r` itself, not a copy, where it needs no smoothing."""
    if is_clearly_definite(r):
        return r
    eigenvalues, vectors = eigen(r)
    # R asks whether the least is under ε, which for a singular matrix is a matter of rounding.
    if is_positive_definite(eigenvalues):
        return r
    root = vectors * np.sqrt(np.where(eigenvalues < eig_tol, 100 * eig_tol, eigenvalues))
    root /= np.linalg.norm(root, axis=1, keepdims=True)
    corrected: Floats = root @ root.T
    np.fill_diagonal(corrected, 1)
    return corrected
