"""Checks on entry that every method shares."""

from typing import Any, TypeAlias, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from parity.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Data: TypeAlias = pd.DataFrame | ArrayLike


def check_choice(name: str, value: object, choices: Any) -> None:
    """Refuse a value outside a `Literal`: a misspelt option is never replaced by another."""
    allowed = get_args(choices)
    if value not in allowed:
        listed = ", ".join(repr(choice) for choice in allowed)
        raise InputError(f"{name}={value!r} is not known. Use one of {listed}.")


def check_count(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, int | float | np.number) and float(value).is_integer() and value >= least:
        return int(value)
    raise InputError(f"{name}={value!r} is not valid. Give a whole number, {least} or more.")


def numeric_frame(data: Data) -> pd.DataFrame:
    """The data as float64 with NaN for missing. An array's columns are named V1, V2, as in R."""
    if isinstance(data, pd.DataFrame | pd.Series):
        frame = pd.DataFrame(data)
    else:
        array = np.asarray(data)
        if array.ndim not in (1, 2):
            raise InputError(f"The data have {array.ndim} dimensions. Give rows by columns.")
        frame = pd.DataFrame(array).infer_objects()
        frame.columns = [f"V{number}" for number in range(1, frame.shape[1] + 1)]
    if frame.empty:
        raise InputError("The data are empty. Give a table with rows and columns.")
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Two columns are named {repeated!r}. Rename one of them.")
    textual = [dtype.kind not in "biuf" for dtype in frame.dtypes.to_numpy()]
    if any(textual):
        name = frame.columns[textual][0]
        raise InputError(f"Column {name!r} is not numeric. Drop it or screen the data first.")
    values = frame.to_numpy(dtype=float, na_value=np.nan)
    infinite = np.isinf(values).any(axis=0)
    if infinite.any():
        name = frame.columns[infinite][0]
        raise InputError(f"Column {name!r} holds an infinite value. Set it to missing or mend it.")
    return pd.DataFrame(values, index=frame.index, columns=frame.columns, copy=False)
