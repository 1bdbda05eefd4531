"""Distances between rows, as R's `dist`."""

from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from parity.errors import InputError
from parity.stats.conventions import r_conventions
from parity.stats.inputs import Data, Floats, check_choice, check_number, numeric_frame
from parity.stats.numerics.threads import side_by_side

Metric = Literal["euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski"]

# The matrix alone then takes 3.2 GB.
MAX_ROWS = 20_000
# Where no cell is left out, scipy adds these terms in R's order.
_IN_SCIPY: dict[str, Any] = {
    "euclidean": "euclidean",
    "maximum": "chebyshev",
    "manhattan": "cityblock",
    "canberra": "canberra",
}
_STRIP = 64


@r_conventions(
    abbreviated=("method",),
    display_only=("diag", "upper"),
    spellings={"method": {"euclidian": "euclidean"}},
)
def dist(x: Data, method: Metric = "euclidean", p: float = 2) -> pd.DataFrame:
    """Compute the distance between every two rows, as R's ``dist``.

    Columns that are missing in either row are left out, and sums are scaled up in proportion.

    Parameters
    ----------
    x : DataFrame or array
        Numbers, a row for each object. At most 20,000 rows.
    method : str, default "euclidean"
        "euclidean", "maximum", "manhattan", "canberra", "binary" or "minkowski".
    p : float, default 2
        The power of the Minkowski distance.

    Returns
    -------
    DataFrame
        A symmetric matrix, for `hclust`. Rows with no column in common are NaN apart.

    References
    ----------
    Mardia, K. V., Kent, J. T. and Bibby, J. M. (1979). Multivariate Analysis. Academic Press.

    Examples
    --------
    >>> import parity
    >>> parity.dist([[0, 0], [3, 4]])
         0    1
    0  0.0  5.0
    1  5.0  0.0
    """
    check_choice("method", method, Metric)
    check_number("p", p, 0, strictly=True)
    frame = numeric_frame(x, infinite=True)
    distances = distance_matrix(frame.to_numpy(), method, p)
    return pd.DataFrame(distances, index=frame.index, columns=frame.index, copy=False)


def distance_matrix(values: Floats, method: Metric = "euclidean", p: float = 2) -> Floats:
    if len(values) > MAX_ROWS:
        raise InputError(
            f"{len(values):,} rows are too many for a distance matrix. "
            f"Give a sample of at most {MAX_ROWS:,}."
        )
    rows, distances = np.ascontiguousarray(values), np.empty((len(values), len(values)))
    # Canberra's distance leaves out a column in which both rows are zero.
    zeros = (rows == 0).sum(axis=0).max() if method == "canberra" else 0
    whole = method in _IN_SCIPY and zeros < 2 and np.isfinite(rows).all()

    def fill(start: int) -> None:
        """A strip of rows from the diagonal on, and its mirror image."""
        strip, onward = slice(start, start + _STRIP), rows[start:]
        found = (
            cdist(rows[strip], onward, _IN_SCIPY[method])
            if whole
            else _row_by_row(onward, method, p)
        )
        distances[strip, start:], distances[start:, strip] = found, found.T

    jobs = (partial(fill, start) for start in range(0, len(rows), _STRIP))
    list(side_by_side(jobs, _STRIP * len(rows), _STRIP * 1_000))
    np.fill_diagonal(distances, 0)
    return distances


def _row_by_row(rows: Floats, method: Metric, p: float) -> Floats:
    """The first strip of rows against all."""
    # Rows lie along the last axis, so terms are added column by column as in R, and ties stay ties.
    columns = np.ascontiguousarray(rows.T)
    sizes = np.abs(columns)
    with np.errstate(invalid="ignore"):
        found = [_from_one(row[:, None], columns, sizes, method, p) for row in rows[:_STRIP]]
    return np.array(found)


def _from_one(row: Floats, others: Floats, sizes: Floats, method: Metric, p: float) -> Floats:
    terms = others - row
    np.abs(terms, out=terms)
    if method == "canberra":
        infinite = np.isinf(terms)
        terms /= sizes + np.abs(row)
        terms[infinite] = 1
    absent = ~np.isfinite(terms) if method == "binary" else np.isnan(terms)
    used = len(terms) - absent.view(np.uint8).sum(axis=0, dtype=np.min_scalar_type(len(terms)))
    share = np.where(used, used / len(terms), np.nan)
    np.fmax(terms, 0, out=terms)

    distances: Floats
    if method == "maximum":
        distances = terms.max(axis=0)
    elif method == "binary":
        either = ((others != 0) | (row != 0)) & ~absent
        one = either & ((others == 0) | (row == 0))
        distances = one.sum(axis=0) / np.maximum(either.sum(axis=0), 1)
    else:
        power = {"euclidean": 2, "minkowski": p}.get(method, 1)
        if power != 1:
            terms **= power
        distances = (terms.sum(axis=0) / share) ** (1 / power)
    return np.where(used, distances, np.nan)
