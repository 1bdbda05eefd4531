"""Reading categories: two columns, or the table that counts them."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from parity.errors import InputError, Refusal
from parity.stats.correlation.cor import check_same_rows
from parity.stats.inputs import (
    Data,
    Floats,
    Integers,
    check_choice,
    holds_numbers,
    numeric_frame,
    quoted,
)

MAX_CELLS = 25_000_000
_MAX_UNNAMED_LEVELS = 12


UseNA = Literal["no", "ifany", "always"]
"""Whether a missing value is a level. The last two are alike, since empty levels are left out."""


def contingency_table(
    x: Data, y: Data | None, ordered: bool = False, usena: UseNA = "no"
) -> Floats:
    """Counts without empty rows or columns, from two columns or from a table of counts."""
    check_choice("usena", usena, UseNA)
    if y is None:
        return _given_table(x, ordered)
    rows, columns = paired_codes(x, y, ordered, usena != "no")
    height, width = rows.max(initial=-1) + 1, columns.max(initial=-1) + 1
    if height * width > MAX_CELLS:
        raise Refusal(
            f"x has {height:,} distinct values and y {width:,}: too many to count in a table. "
            "Group them, or use cor for measurements.",
            "too_many_categories",
        )
    counts = np.bincount(rows * width + columns, minlength=height * width)
    return counts.reshape(height, width).astype(float)


def paired_codes(
    x: Data, y: Data, ordered: bool, every_row: bool = False
) -> tuple[Integers, Integers]:
    """The rows that have both values, or `every_row`, with their values numbered from 0."""
    first, second = column(x, "x"), column(y, "y")
    check_same_rows(x, y)
    both = (first.notna().to_numpy() & second.notna().to_numpy()) | every_row
    rows, columns = (
        pd.factorize(
            (ordinal_values(one) if ordered else one)[both],
            sort=ordered,
            use_na_sentinel=not every_row,
        )[0]
        for one in (first, second)
    )
    return rows, columns


def column(values: Any, name: str) -> "pd.Series[Any]":
    if np.ndim(values) != 1:
        raise InputError(f"{name} has the shape {np.shape(values)}. Give one column.")
    series: pd.Series[Any] = pd.Series(values).infer_objects()
    return series.rename(name) if series.name is None else series


def ordinal_values(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """Numbers as they are, and ordered categories as 1, 2, 3. Text has no order of its own."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        if values.cat.ordered:
            return (values.cat.codes.astype(float) + 1).where(values.notna())
        values = values.astype(object).infer_objects()
    if values.dtype.kind not in "mM" and values.notna().any() and not holds_numbers(values):
        raise InputError(
            f"The levels of {quoted(values.name)} have no order, and the alphabet is not one. "
            "Give pd.Categorical(values, categories=[lowest, ..., highest], ordered=True)."
        )
    return values


def _given_table(x: Data, ordered: bool) -> Floats:
    advice = "Give two columns as x and y, or a table of counts such as pd.crosstab(x, y)."
    if not isinstance(x, pd.DataFrame) and np.asarray(x, dtype=object).ndim != 2:
        raise InputError(f"x is not a table. {advice}")
    numbered = isinstance(x, pd.DataFrame) and x.index.name is None and x.index.dtype.kind == "i"
    if numbered and len(np.asarray(x)) > _MAX_UNNAMED_LEVELS:
        raise InputError(
            f"x looks like rows of data, not counts. {advice} If it holds counts, give "
            "x.to_numpy()."
        )
    frame = _without_margins(numeric_frame(x))
    counts = frame.to_numpy()
    if not (counts >= 0).all():
        raise InputError(f"x has negative or missing counts. {advice}")
    if ordered:
        for axis in (frame.index, frame.columns):
            # pd.crosstab names its axes, and puts text in alphabetical order.
            if axis.name is not None and axis.is_monotonic_increasing:
                ordinal_values(axis.to_series())
    return counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]


def _without_margins(table: pd.DataFrame) -> pd.DataFrame:
    """`pd.crosstab(margins=True)` and R's `addmargins` end both axes with totals of one name."""
    counts, name = table.to_numpy(), table.index[-1]
    totalled = (
        isinstance(name, str)
        and name == table.columns[-1]
        and min(counts.shape) > 2
        and np.allclose(counts[:-1].sum(axis=0), counts[-1])
        and np.allclose(counts[:, :-1].sum(axis=1), counts[:, -1])
    )
    return table.iloc[:-1, :-1] if totalled else table
