"""Sums, means and counts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from parity.migration.trace.syntax import (
    FALSE,
    NULL,
    TRUE,
    Call,
    Constant,
    Expression,
    Untranslatable,
)
from parity.migration.translate.expressions import Translator, options, rule
from parity.migration.translate.rules.operators import as_counts, unaligned, vector

SUMMARIES = {
    **{name: name for name in ("sum", "mean", "median", "min", "max", "var", "prod", "any", "all")},
    "sd": "std",
}


_MARGINS = {"Means": "mean", "Sums": "sum", "Vars": "var", "Sds": "std", "Medians": "median"}
_SPREADS = {
    "range": "pd.Series([{0}.min({1}), {0}.max({1})])",
    "IQR": "{0}.quantile(0.75) - {0}.quantile(0.25)",
    "mad": "1.4826 * ({0} - {0}.median({1})).abs().median({1})",
}


@rule(*SUMMARIES)
def _summary(
    py: Translator, function: str, x: Expression, dots: Call, na_rm: Expression = FALSE
) -> str:
    """R passes over missing values only when told to, and pandas unless told not to."""
    if dots.arguments and (function not in ("sum", "min", "max") or any(dots.names)):
        raise Untranslatable
    code, value = py.pandas(Call.of("c", x, *dots.arguments) if dots.arguments else x)
    if function in ("mean", "sum") and (counts := as_counts(py, x)):
        code, value = counts, py.evaluate(counts)
    if isinstance(value, pd.DataFrame):
        if function == "var":
            return f"parity.cov({code}{'.dropna()' if py.constant(na_rm) else ''})"
        code += ".stack(future_stack=True)"
    skips = py.constant(na_rm) or _is_plainly_logical(value)
    return f"{code}.{SUMMARIES[function]}({'' if skips else 'skipna=False'})"


@rule(*(side + name for side in ("col", "row") for name in _MARGINS))
def _margins(
    py: Translator, function: str, x: Expression, na_rm: Expression = FALSE, dims: Expression = NULL
) -> str:
    code, value = py.frame(x)
    if counts := as_counts(py, x):
        code, value = counts, py.evaluate(counts)
    skips = py.constant(na_rm) or value.to_numpy().dtype.kind == "b"
    given = options(axis="1" if function[0] == "r" else None, skipna=None if skips else "False")
    return f"{code}.{_MARGINS[function[3:]]}({given[2:]})"


@rule("quantile")
def _quantile(
    py: Translator,
    x: Expression,
    probs: Expression = Constant([0, 0.25, 0.5, 0.75, 1]),
    na_rm: Expression = FALSE,
) -> str:
    return f"{py.pandas(x)[0]}.quantile({py.code(probs)})"


def _is_plainly_logical(value: Any) -> bool:
    """True and false, with no room for a missing value."""
    return all(dtype == np.dtype(bool) for dtype in pd.DataFrame(value).dtypes)


@rule(*_SPREADS)
def _spread(py: Translator, function: str, x: Expression, na_rm: Expression = FALSE) -> str:
    code = py.pandas(Call.of("as.vector", x))[0]
    return py.using(
        code, lambda _, one: _SPREADS[function].format(one, f"skipna={py.constant(na_rm)}")
    )


@rule("weighted.mean")
def _weighted(py: Translator, x: Expression, w: Expression) -> str:
    return f"np.average({py.code(x)}, weights={py.code(w)})"


@rule("boxplot.stats", "boxplot")
def _outliers(py: Translator, x: Expression, plot: Expression = TRUE) -> str:
    code, value = py.pandas(x)
    if value.ndim > 1:
        raise Untranslatable("boxplot")
    return f"{{'out': beyond_whiskers({code})}}"


@rule("prop.table", "proportions")
def _shares(py: Translator, x: Expression, margin: Expression | None = None) -> str:
    if margin is None:
        return py.code(Call.of("/", x, Call.of("sum", x)))
    sums = Call.of("rowSums" if py.constant(margin) == 1 else "colSums", x)
    return py.code(Call.of("sweep", x, margin, sums, Constant("/")))


@rule("length", "nrow", "NROW", "ncol", "NCOL", "dim")
def _size(py: Translator, function: str, x: Expression) -> str:
    code, value = py.both(x)
    if function == "dim":
        return f"{code}.shape"
    is_table = isinstance(value, pd.DataFrame | np.ndarray) and value.ndim == 2
    if is_table and function in ("length", "ncol", "NCOL"):
        return f"{code}.shape[1]"
    return f"len({vector(py, x)})"


@rule("table")
def _table(py: Translator, x: Expression, y: Expression | None = None) -> str:
    rows, values = py.pandas(x)
    if y is None:
        return f"{rows}.value_counts().sort_index()"
    counts = f"pd.crosstab({rows}, {unaligned(*py.pandas(y), values.index)})"
    return counts + all_levels(py, (x, y), "0")


def all_levels(py: Translator, keys: Sequence[Expression], fill: str | None = None) -> str:
    """The method that gives a table back the levels of its factors that no row has."""
    levels = {
        axis: f"{code}.cat.categories"
        for axis, (code, key) in zip(("index", "columns"), map(py.pandas, keys), strict=False)
        if isinstance(getattr(key, "dtype", None), pd.CategoricalDtype)
    }
    return f".reindex({options(**levels, fill_value=fill)[2:]})" if levels else ""
