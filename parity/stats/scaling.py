"""Centring and scaling columns, as R's `scale`."""

from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from parity.errors import InputError, warn
from parity.stats.conventions import r_conventions
from parity.stats.inputs import Data, Floats, as_series, check_choice, numeric_frame, quoted

Scaling = Literal["z", "range", "unit_length"]
PerColumn: TypeAlias = bool | ArrayLike
"""Whether to compute it, or one number for each column."""


@r_conventions()
def scale(
    x: Data, center: PerColumn = True, scale: PerColumn = True, *, method: Scaling = "z"
) -> pd.DataFrame:
    """Subtract a centre from each column and divide it by a spread, as R's ``scale``.

    Parameters
    ----------
    x : DataFrame or array
        Numbers. Missing values are passed over, and stay missing.
    center : bool or array, default True
        Whether to centre, or the centre of each column.
    scale : bool or array, default True
        Whether to divide, or the divisor of each column.
    method : {"z", "range", "unit_length"}, default "z"
        "z" takes the mean and the standard deviation. "range" takes the minimum and the range,
        which gives 0 to 1. "unit_length" takes the mean and the length, which gives a sum of
        squares of 1.

    Returns
    -------
    DataFrame
        The scaled columns, with the labels of `x`.

    References
    ----------
    Becker, R. A., Chambers, J. M. and Wilks, A. R. (1988). The New S Language. Wadsworth.

    Examples
    --------
    >>> import parity
    >>> parity.scale({"a": [1, 2, 3], "b": [10, 30, 50]})
         a    b
    0 -1.0 -1.0
    1  0.0  0.0
    2  1.0  1.0
    """
    check_choice("method", method, Scaling)
    frame = numeric_frame(x)
    centres, spreads = centres_and_spreads(frame, center, scale, method)
    flat = ~(np.abs(spreads) > 0)
    if flat.any():
        warn(
            f"Column {quoted(frame.columns[flat][0])} has no spread, so it cannot be scaled. Drop "
            "it.",
            stacklevel=3,
        )
    return frame.sub(centres).div(spreads)


def centres_and_spreads(
    frame: pd.DataFrame, center: PerColumn, scale: PerColumn, method: Scaling = "z"
) -> tuple[Floats, Floats]:
    """Zeros and ones where there is to be no centring or scaling."""
    values = frame.to_numpy()
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    missing = np.isnan(values)
    whole = not missing.any()
    counts = len(values) - (0 if whole else missing.sum(axis=0))

    def less(origins: Floats) -> Floats:
        deviations: Floats = values - origins
        if not whole:
            deviations[missing] = 0
        return deviations

    if not isinstance(center, bool | np.bool_):
        centres = per_column("center", center, frame)
    elif not center:
        centres = np.zeros(len(lowest))
    elif method == "range":
        centres = lowest
    else:
        # Measured from the minimum, a mean keeps its digits, and a constant's is that constant.
        centres = lowest + less(lowest).sum(axis=0) / np.maximum(counts, 1)
    if not isinstance(scale, bool | np.bool_):
        return centres, per_column("scale", scale, frame)
    if not scale:
        return centres, np.ones(len(lowest))
    if method == "range":
        return centres, highest - lowest
    deviations = less(centres)
    squares = np.square(deviations, out=deviations).sum(axis=0)
    return centres, np.sqrt(squares / np.maximum(counts - 1, 1) if method == "z" else squares)


def per_column(name: str, given: ArrayLike, frame: pd.DataFrame) -> Floats:
    numbers = np.atleast_1d(by_name(name, as_series(given), frame.columns))
    if numbers.shape != (frame.shape[1],) or numbers.dtype.kind not in "iuf":
        raise InputError(
            f"{name} is not valid. Give {frame.shape[1]} numbers, one for each column."
        )
    return numbers.astype(float)


def by_name(name: str, given: Data, variables: "pd.Index[Any]") -> Data:
    """Rows in the variables' order if they carry the variables' names, and otherwise as given."""
    if not isinstance(given, pd.Series | pd.DataFrame) or not variables.isin(given.index).any():
        return given
    absent = variables.difference(given.index, sort=False)
    if len(absent):
        raise InputError(f"{name} lacks {quoted(absent[0])}. Give a number for each column.")
    return given.loc[variables]
