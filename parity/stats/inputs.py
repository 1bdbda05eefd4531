"""Checks on entry that every method shares."""

from collections.abc import Mapping
from functools import lru_cache
from numbers import Real
from typing import Any, TypeAlias, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from parity.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
Data: TypeAlias = pd.DataFrame | ArrayLike

_NUMBERS = ("boolean", "decimal", "empty", "floating", "integer", "mixed-integer-float")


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


def check_number(
    name: str, value: object, least: float, most: float = np.inf, *, strictly: bool = False
) -> None:
    """Refuse all but a finite number from `least` to `most`, or `strictly` between them."""
    number = float(value) if isinstance(value, Real) else np.nan
    if np.isfinite(number) and (least < number < most if strictly else least <= number <= most):
        return
    if most < np.inf:
        span = f"between {least:g} and {most:g}" if strictly else f"from {least:g} to {most:g}"
    else:
        span = f"above {least:g}" if strictly else f"of {least:g} or more"
    raise InputError(f"{name}={value!r} is not valid. Give a number {span}.")


def check_flags(**flags: object) -> None:
    """Refuse a switch that is not one: to Python, "FALSE" and "no" are true."""
    for name, value in flags.items():
        if not (value is None or (isinstance(value, Real | np.bool_) and value in (0, 1))):
            raise InputError(f"{name}={value!r} is not valid. Give True or False.")


def quoted(label: object) -> str:
    """A row's or column's label for a message: 3, not np.int64(3)."""
    return repr(label.item() if isinstance(label, np.generic) else label)


def numeric_frame(data: Data, *, infinite: bool = False, copy: bool = True) -> pd.DataFrame:
    """The data as float64 with NaN for missing. An array's columns are named V1, V2, as in R.

    Without `copy` the frame may share an array's memory, so no result may keep it.
    """
    frame = _as_frame(data, copy)
    if frame.empty:
        raise InputError("The data are empty. Give a table with rows and columns.")
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Two columns are named {quoted(repeated)}. Rename one of them.")
    for position, dtype in enumerate(frame.dtypes.to_numpy()):
        if dtype.kind not in "biuf":
            frame.isetitem(position, _boxed_numbers(frame.iloc[:, position]))
    values = frame.to_numpy(dtype=float, na_value=np.nan)
    if not infinite and (unbounded := np.isinf(values)).any():
        name = quoted(frame.columns[unbounded.any(axis=0)][0])
        raise InputError(f"Column {name} holds an infinite value. Set it to missing or correct it.")
    return pd.DataFrame(values, index=frame.index, columns=frame.columns, copy=False)


def as_series(given: Any) -> Any:
    """Labelled values, be they a dict or a table of one column, as a Series; others as they are."""
    if isinstance(given, pd.DataFrame) and given.shape[1] == 1:
        return given.iloc[:, 0]
    return pd.Series(given) if isinstance(given, Mapping) else given


def square_by_name(name: str, given: Data, labels: "pd.Index[Any]") -> pd.DataFrame:
    """A row and a column for each label: by name if it has those names, otherwise by position."""
    matrix = numeric_frame(given)
    if labels.isin(matrix.index).all() and labels.isin(matrix.columns).all():
        matrix = matrix.loc[labels, labels]
    if matrix.shape != (len(labels), len(labels)):
        raise InputError(f"{name} is not valid. Give a {len(labels)} × {len(labels)} matrix.")
    return pd.DataFrame(matrix.to_numpy(), labels, labels)


def holds_numbers(column: "pd.Series[Any]") -> bool:
    """Also as objects, which a database's decimals or a transposed table are."""
    return column.dtype.kind in "biuf" or pd.api.types.infer_dtype(column.dropna()) in _NUMBERS


def from_arrow(data: Data) -> Data:
    """A polars or Arrow table as a DataFrame with its names; anything else as it is."""
    is_table = hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns")
    if not is_table or isinstance(data, pd.DataFrame):
        return data
    import pyarrow as pa

    table = pa.table(data)
    # polars numbers its categories without a sign, which older releases of pyarrow do not convert.
    signed = [
        one.with_type(pa.dictionary(pa.int32(), pa.string(), one.type.ordered))
        if pa.types.is_dictionary(one.type) and pa.types.is_unsigned_integer(one.type.index_type)
        else one
        for one in table.schema
    ]
    table = table.cast(pa.schema(signed, table.schema.metadata))
    frame: pd.DataFrame = table.to_pandas(date_as_object=False)
    return frame


def _as_frame(data: Data, copy: bool) -> pd.DataFrame:
    data = from_arrow(data)
    if isinstance(data, pd.DataFrame | pd.Series):
        return pd.DataFrame(data).copy(deep=False)
    try:
        if isinstance(data, Mapping):
            return pd.DataFrame(data)
        array = np.asanyarray(data)  # which keeps a mask, for pandas to read as missing
    except ValueError as error:
        raise InputError("The data are not a table. Give columns of one length.") from error
    if array.ndim == 0:
        raise InputError(
            f"A {type(data).__name__} is not a table. Give a DataFrame or an array, such as "
            "parity.read_table(path) or a result's .loadings, .scores or .rho."
        )
    if array.ndim > 2:
        raise InputError(f"The data have {array.ndim} dimensions. Give rows by columns.")
    frame = pd.DataFrame(array, copy=None if copy else False)
    frame.columns = _default_names(frame.shape[1]).copy()
    return frame


@lru_cache(maxsize=16)
def _default_names(count: int) -> "pd.Index[str]":
    return pd.Index([f"V{number}" for number in range(1, count + 1)])


def _boxed_numbers(column: "pd.Series[Any]") -> Floats:
    if holds_numbers(column):
        return column.to_numpy(dtype=float, na_value=np.nan)
    if isinstance(column.dtype, pd.CategoricalDtype):
        raise InputError(
            f"Column {quoted(column.name)} is not numeric but categorical. Convert it to numbers, "
            "or use polychoric for ordered categories."
        )
    raise InputError(
        f"Column {quoted(column.name)} is not numeric. Drop it or screen the data first."
    )
