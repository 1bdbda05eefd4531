"""The names of rows, columns and elements."""

import numpy as np
import pandas as pd

from parity.migration.trace.syntax import (
    NULL,
    Call,
    Constant,
    Expression,
    Untranslatable,
)
from parity.migration.translate.expressions import Translator, is_literal, rule
from parity.migration.translate.literals import literal
from parity.migration.translate.rules.indexing import index_of
from parity.migration.translate.rules.operators import (
    vector,
)


@rule("names", "colnames", "rownames", "row.names")
def _labels(py: Translator, function: str, x: Expression) -> str:
    match x:
        case Call("which.max" | "which.min" as extreme, (values,)):
            return f"{py.pandas(values)[0]}.idx{extreme[-3:]}()"
        case Call("which", (condition,)):
            return py.using(py.pandas(condition)[0], lambda _, one: f"{one}.index[{one}]")
    code, value = py.both(x)
    if isinstance(value, dict):
        return f"list({code})"
    return f"{code}.{'index' if function[0] == 'r' or np.ndim(value) == 1 else 'columns'}"


@rule("names<-", "colnames<-", "rownames<-", "row.names<-", "setNames", "set_names")
def _set_names(py: Translator, function: str, x: Expression, value: Expression) -> str:
    code, items = py.both(x)
    if isinstance(items, dict) or (isinstance(items, list) and not all(map(np.isscalar, items))):
        code += ".values()" if isinstance(items, dict) else ""
        return f"dict(zip({py.code(value)}, {code}, strict=True))"
    code, table = py.pandas(x)
    of_columns = function[0] != "r" and table.ndim == 2
    if value == NULL:
        return (
            f"{code}.T.reset_index(drop=True).T" if of_columns else f"{code}.reset_index(drop=True)"
        )
    match value:
        case Call("[<-", (Call("names" | "colnames"), at, new)) if of_columns:
            if is_literal(py.code(new)) and np.isscalar(py.both(new)[1]):
                old = _old_name(py, code, at, table)
                return f"{code}.rename(columns={{{old}: {py.code(new)}}})"
    names, values = py.both(value)
    if isinstance(values, pd.Series) and values.dtype.kind in "iuf":
        names += ".pipe(as_character)"
    names = vector(py, value) if np.isscalar(values) else names
    return f"{code}.set_axis({names}{', axis=1' if of_columns else ''})"


def _old_name(py: Translator, code: str, at: Expression, table: pd.DataFrame) -> str:
    match at:
        case Call("==", (Call("names" | "colnames"), Constant(str(name)))):
            return literal(name)
    index = index_of(py, at, table.columns)
    if not index.single:
        raise Untranslatable
    return f"{code}.columns[{index.code}]"


@rule("dimnames")
def _both_names(py: Translator, x: Expression) -> str:
    return f"{py.frame(x)[0]}.axes"


@rule("dimnames<-")
def _set_both_names(py: Translator, x: Expression, value: Expression) -> str:
    match value:
        case Call("[[<-", (Call("dimnames"), Constant(1 | 2 as axis), names)):
            return py.code(Call.of("rownames<-" if axis == 1 else "colnames<-", x, names))
    if not isinstance(value, Call) or value.function != "list":
        raise Untranslatable
    rows, columns = value.arguments
    return py.code(Call.of("colnames<-", Call.of("rownames<-", x, rows), columns))
