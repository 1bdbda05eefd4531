"""Values as Python literals, and whether a Python value is the one that R had."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from parity.migration.trace.syntax import Untranslatable
from parity.validation.diff.worst_cell import is_numeric

# A longer vector of numbers is data, which stays out of the code and so out of the evidence.
_MAX_NUMBERS, _MAX_NAMES = 8, 200
_NOISE = 1e-13


def literal(value: Any) -> str:
    """Users' text reaches generated code through here alone."""
    if isinstance(value, list | range | np.ndarray | pd.Series | pd.Index):
        return f"[{', '.join(map(literal, list(value)))}]"
    if isinstance(value, np.generic):
        return literal(value.item())
    if isinstance(value, float):
        if not math.isfinite(value):
            return {"nan": "np.nan", "inf": "np.inf", "-inf": "-np.inf"}[str(value)]
        return repr(value).removesuffix(".0")
    if value is None or isinstance(value, bool | int | str):
        return repr(value)
    raise Untranslatable


def is_short(value: Any) -> bool:
    if isinstance(value, pd.Series):
        if isinstance(value.dtype, pd.CategoricalDtype) or value.dtype.kind == "M":
            return False
        is_names = value.dtype.kind not in "biuf" and value.is_unique
        return len(value) <= (_MAX_NAMES if is_names else _MAX_NUMBERS) and not is_labelled(value)
    return value is None or np.isscalar(value)


def is_labelled(table: "pd.DataFrame | pd.Series[Any]") -> bool:
    """Row numbers are not labels: R counts them from 1, and pandas from 0."""
    index = table.index
    return index.dtype.kind not in "iuf" and not all(
        re.fullmatch(r"[\d.]+|NA[\d.]*", str(label)) for label in index
    )


def as_argument(value: Any) -> Any:
    """Columns get the names that the library would give them, for when R is asked again."""
    if isinstance(value, np.ndarray):
        value = pd.DataFrame(value).rename(columns=lambda at: f"V{at + 1}")
    if is_symmetric(value) and not is_labelled(value):
        return value.set_axis(value.columns)
    return value


def is_symmetric(value: Any) -> bool:
    if not isinstance(value, pd.DataFrame) or len(value) != value.shape[1]:
        return False
    return is_numeric(value) and np.allclose(cells := value.astype(float), cells.T, equal_nan=True)


def labelled_like(
    ours: Mapping[str, pd.DataFrame], theirs: Mapping[str, pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """R's tables, with Python's labels on each axis that R only numbered."""
    tables = dict(theirs)
    for name, table in theirs.items():
        if name in ours and ours[name].shape == table.shape:
            rows, columns = map(_labels, ours[name].axes, table.axes)
            tables[name] = table.set_axis(rows).set_axis(columns, axis=1)
    return tables


def _labels(ours: "pd.Index[Any]", theirs: "pd.Index[Any]") -> "pd.Index[Any]":
    """`V1` is only a number too, where ours has no name. Ours has no name twice, and none blank."""
    if len(ours) and ours.is_unique and (not theirs.is_unique or "" in theirs):
        pairs = zip(ours.astype(str), theirs.astype(str), strict=True)
        return ours if all(mine.startswith(other) for mine, other in pairs) else theirs
    names = theirs if is_labelled(ours.to_series()) else theirs.astype(str).str.removeprefix("V")
    return theirs if is_labelled(names.to_series()) else ours


def same(
    ours: Any,
    theirs: Any,
    tolerance: float,
    *,
    triangle: bool = False,
    words: bool = True,
    reflected: bool = False,
    any_order: bool = False,
) -> bool:
    """`triangle`: only the cells below the diagonal count. `words`: columns of text count too.
    `reflected`: a whole column may have the other sign. `any_order`: of the rows.
    """
    if theirs is None or ours is None:
        return all(one is None or (isinstance(one, list) and not one) for one in (ours, theirs))
    if isinstance(theirs, dict | list):
        items = [list(one.values() if isinstance(one, dict) else one) for one in (ours, theirs)]
        return len(ours) == len(theirs) and all(
            same(mine, other, tolerance, words=words, reflected=reflected, any_order=any_order)
            for mine, other in zip(*items, strict=True)
        )
    if not (np.isscalar(ours) or np.ndim(ours) in (1, 2)):
        return False
    mine, other = _table(ours), _table(theirs)
    if np.ndim(ours) == 1 and len(other) == 1 and np.ndim(theirs) == 2:
        mine = mine.T
    if mine.shape != other.shape:
        return not (mine.size or other.size)
    if any_order and not same(ours, theirs, tolerance, triangle=triangle, reflected=reflected):
        mine, other = in_order(mine), in_order(other)
    if isinstance(theirs, pd.DataFrame) and not isinstance(theirs.columns, pd.RangeIndex):
        labels = zip(mine.columns, other.columns, strict=True)
        if is_labelled(other.iloc[:0].T) and any(
            b and spelling(a) != spelling(b) for a, b in labels
        ):
            return False
    is_named = (
        is_labelled(other)
        and "" not in other.index
        and np.ndim(ours) > 0
        and (words or np.ndim(theirs) == 2)
    )
    if is_named and list(map(spelling, mine.index)) != list(map(spelling, other.index)):
        return False

    numeric = np.array([dtype.kind in "biuf" for dtype in other.dtypes], dtype=bool)
    if any(dtype.kind not in "biuf" for dtype in mine.infer_objects().dtypes[numeric]):
        return False
    a, b = (table.loc[:, numeric].to_numpy(float, na_value=np.nan) for table in (mine, other))
    if triangle:
        a, b = np.tril(a, -1), np.tril(b, -1)
    if not close(a, b, tolerance, reflected):
        return False
    if not words and numeric.any():
        return True
    texts = [table.loc[:, ~numeric].astype(object).map(_text).to_numpy() for table in (mine, other)]
    unlike = texts[0] != texts[1]
    if words or not unlike.any():
        return not unlike.any()
    # R pads a number that it has turned into a word.
    a, b = (pd.to_numeric(one[unlike], errors="coerce") for one in texts)
    return bool((a == b).all())


def spelling(label: object) -> str:
    """The library's results have `std_alpha` for R's `std.alpha`."""
    return str(label).lower().replace(".", "_").replace(" ", "_")


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """Sorted by its cells, whatever their signs and last digits."""
    keys = [
        column.abs().astype("float32")
        if column.dtype.kind in "iuf"
        else column.astype(object).map(_text)
        for _, column in table.items()
    ]
    return table.iloc[np.lexsort(keys[::-1])]


def close(ours: Any, theirs: Any, tolerance: float, reflected: bool = False) -> bool:
    """Relative to each column's largest value, unless that is only rounding noise."""
    largest = np.where(np.isfinite(theirs), np.abs(theirs), 0).max(axis=0, initial=0)
    allowed = np.maximum(tolerance * largest, min(tolerance, _NOISE) * largest.max(initial=1))
    fits = [
        np.isclose(sign * ours, theirs, rtol=0, atol=allowed, equal_nan=True).all(axis=0)
        for sign in ((1, -1) if reflected else (1,))
    ]
    return bool(np.any(fits, axis=0).all())


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:.15g}"
    return "" if cell is None else str(cell)


def _table(value: Any) -> pd.DataFrame:
    if isinstance(value, pd.Index | tuple):
        value = list(value)
    return pd.DataFrame([value] if np.ndim(value) == 0 else value)
