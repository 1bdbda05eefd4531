"""Numbers, words and factors: telling them apart, and turning one into another."""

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
from parity.migration.translate.arguments import LOWER_TRIANGLE
from parity.migration.translate.expressions import Translator, is_text, options, rule
from parity.migration.translate.rules.operators import as_counts

FACTOR_CODES = "{}.cat.codes.replace(-1, np.nan) + 1"
_DISTANCES = ("dist", "as.dist", "cophenetic", "vegdist", "daisy", "get_dist")
_TYPE_TESTS = {
    "is.numeric": ".kind in 'iuf'",
    "is.character": ".name in ('str', 'object')",
    "is.factor": ".name == 'category'",
}


@rule("as.logical")
def _as_logical(py: Translator, x: Expression) -> str:
    form = "({0} != 0).astype('boolean').mask({0}.isna())"
    return py.using(py.pandas(x)[0], lambda _, values: form.format(values))


@rule("droplevels")
def _drop_levels(py: Translator, x: Expression) -> str:
    code, value = py.pandas(x)
    if value.ndim == 1:
        return f"{code}.cat.remove_unused_categories()"
    used = "_l_one.cat.remove_unused_categories() if _l_one.dtype == 'category' else _l_one"
    return f"{code}.apply(lambda _l_one: {used})"


@rule("as.numeric", "as.double", "as.integer")
def _as_numbers(py: Translator, function: str, x: Expression) -> str:
    code, value = py.array(x)
    if np.ndim(value) == 0:
        return f"{'int' if function == 'as.integer' else 'float'}({code})"
    if np.ndim(value) == 2:
        return _flat(py, x)
    if counts := as_counts(py, x):
        return counts
    if isinstance(value.dtype, pd.CategoricalDtype):
        return FACTOR_CODES.format(code)
    is_column = isinstance(value, pd.Series) and not py.top.program.hangs_on(code, "call")
    if is_text(value) or (is_column and function != "as.integer" and value.dtype.kind != "b"):
        return f"pd.to_numeric({code}, errors='coerce')"
    if function == "as.integer" and value.dtype.kind == "f":
        return f"np.trunc({code})"
    return f"{code}.astype(int)" if value.dtype.kind == "b" else code


@rule("as.vector", "unlist")
def _flat(py: Translator, x: Expression, use_names: Expression = TRUE) -> str:
    code, value = py.both(x)
    if isinstance(value, dict):
        return (
            f"pd.Series({code})"
            if all(map(np.isscalar, value.values()))
            else f"np.concatenate(list({code}.values()))"
        )
    if isinstance(value, pd.DataFrame) and value.shape[1] == 1:
        return f"{code}.iloc[:, 0]"
    if getattr(x, "function", "") in _DISTANCES or getattr(x, "name", "") in py.top.distances:
        return LOWER_TRIANGLE.format(code)
    return f"np.ravel({code}, order='F')" if np.ndim(value) == 2 else code


@rule(*_TYPE_TESTS)
def _is_of_type(py: Translator, function: str, x: Expression) -> str:
    return f"{py.pandas(x)[0]}.dtype{_TYPE_TESTS[function]}"


@rule("is.integer", "is.logical")
def _is_of_class(py: Translator, function: str, x: Expression) -> str:
    return f"class_of({py.pandas(x)[0]}) == {function.removeprefix('is.')!r}"


@rule("is.null")
def _is_null(py: Translator, x: Expression) -> str:
    return f"{py.code(x)} is None"


@rule("factor", "as.factor", "ordered", "as.ordered")
def _factor(
    py: Translator,
    function: str,
    x: Expression,
    levels: Expression | None = None,
    labels: Expression | None = None,
    ordered: Expression = FALSE,
) -> str:
    is_ordered = function.endswith("ordered") or py.constant(ordered)
    given = options(
        categories=py.code(levels) if levels else None, ordered="True" if is_ordered else None
    )
    kind = f"pd.CategoricalDtype({given[2:]})" if given else "'category'"
    code, value = py.pandas(Call.of("as.vector", x))
    if not levels and isinstance(value.dtype, pd.CategoricalDtype) and function == "factor":
        code += ".cat.remove_unused_categories()"
    code += f".astype({kind})"
    return f"{code}.cat.rename_categories({py.code(labels)})" if labels else code


@rule("cut")
def _cut(
    py: Translator,
    x: Expression,
    breaks: Expression,
    labels: Expression = NULL,
    right: Expression = TRUE,
    include_lowest: Expression = FALSE,
) -> str:
    how = options(
        right=None if py.constant(right) else "False",
        include_lowest="True" if py.constant(include_lowest) else None,
    )
    values = py.code(x)
    if py.constant(include_lowest) and not py.constant(right) and np.ndim(py.both(breaks)[1]):
        # R then closes the last interval, and pandas does not.
        top = f"max({py.code(breaks)})"
        values = f"{py.pandas(x)[0]}.astype(float).replace({top}, np.nextafter({top}, -np.inf))"
    code = f"pd.cut({values}, {py.code(breaks)}, labels={py.code(labels)}{how})"
    return f"{code} + 1" if py.code(labels) == "(False)" else code


@rule("is.matrix", "is.data.frame")
def _is_table(py: Translator, x: Expression) -> str:
    """The port has one kind of table for both."""
    return str(np.ndim(py.both(x)[1]) == 2)


@rule("class")
def _class(py: Translator, x: Expression) -> str:
    code, value = py.both(x)
    if not isinstance(value, pd.Series):
        raise Untranslatable("class")
    return f"class_of({code})"


@rule("unclass")
def _unclass(py: Translator, x: Expression) -> str:
    code, value = py.both(x)
    return _as_numbers(py, "as.integer", x) if getattr(value, "dtype", None) == "category" else code


@rule("class<-", "mode<-", "storage.mode<-")
def _set_mode(py: Translator, function: str, x: Expression, value: Expression) -> str:
    if py.constant(value) not in ("numeric", "double"):
        raise Untranslatable(function)
    return f"{py.pandas(x)[0]}.apply(pd.to_numeric, errors='coerce')"


@rule("levels<-")
def _set_levels(py: Translator, x: Expression, value: Expression) -> str:
    """Several levels may get one name."""
    new = f"as_character({py.pandas(value)[0]})"
    form = "{0}.astype(object).map(dict(zip({0}.cat.categories, {1}, strict=False)))"
    form += ".astype(pd.CategoricalDtype({1}.unique()))"
    return py.using(py.pandas(x)[0], lambda _, one: form.format(one, new))


@rule("relevel")
def _relevel(py: Translator, x: Expression, ref: Expression) -> str:
    form = "{0}.cat.reorder_categories([{1}, *{0}.cat.categories.drop({1})])"
    return py.using(py.pandas(x)[0], lambda _, one: form.format(one, py.code(ref)))


@rule("parse_number")
def _parse_number(py: Translator, x: Expression) -> str:
    return (
        f"{py.pandas(x)[0]}.str.replace(',', '').str.extract(r'(-?\\d*\\.?\\d+)')[0].astype(float)"
    )


@rule("as.Date")
def _date(py: Translator, x: Expression, format: Expression = Constant("ISO8601")) -> str:
    return f"pd.to_datetime({py.code(x)}, format={py.code(format)}, errors='coerce')"
