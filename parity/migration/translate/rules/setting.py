"""Assigning to a part of a table or a vector."""

import dataclasses
import keyword
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from parity.migration.emit.program import tidy
from parity.migration.trace.syntax import (
    MISFITS,
    NULL,
    OMITTED,
    Call,
    Constant,
    Expression,
    Symbol,
    Untranslatable,
    word,
)
from parity.migration.translate.expressions import Translator, is_literal, is_text, rule
from parity.migration.translate.literals import literal
from parity.migration.translate.rules.indexing import (
    Index,
    attribute,
    columns_at,
    index_of,
    kept,
    key_of,
    without,
)
from parity.migration.translate.rules.operators import (
    unaligned,
    vector,
    with_gaps,
)


def assigned(table: str, columns: Mapping[str, str]) -> str:
    """A name that looks like one of the port's own tokens must stay in quotes."""
    if (
        all(
            name.isascii()
            and name.isidentifier()
            and not keyword.iskeyword(name)
            and name[0] != "_"
            for name in columns
        )
        and "self" not in columns
    ):
        return f"{table}.assign({', '.join(f'{name}={code}' for name, code in columns.items())})"
    pairs = ", ".join(f"{literal(name)}: {code}" for name, code in columns.items())
    return f"{table}.assign(**{{{pairs}}})"


def column_code(py: Translator, value: Expression, table: pd.DataFrame, name: str) -> str:
    if py.top.blanking is None:
        return _column_code(py, value, table)
    with suppress(*MISFITS):
        if py.top.program.follows_data(code := _column_code(py, value, table)):
            return code
    return py.top.blank(name)


def _column_code(py: Translator, value: Expression, table: pd.DataFrame) -> str:
    """`scale` gives a matrix with one column, which R lets stand for a vector."""
    code, values = py.both(value)
    is_matrix = isinstance(values, pd.DataFrame) and values.shape[1] == 1
    code = f"{code}.iloc[:, 0]" if is_matrix else with_gaps(py, value)
    return unaligned(code, values, table.index)


@rule("$<-")
def _set_field(py: Translator, x: Expression, name: Expression, value: Expression) -> str:
    (code, owner), key = py.both(x), word(name)
    if isinstance(owner, dict):
        return f"{{**{code}, {literal(key)}: {py.code(value)}}}"
    if dataclasses.is_dataclass(owner):
        old = getattr(owner, attribute(owner, key))
        field = min(
            one.name for one in dataclasses.fields(owner) if getattr(owner, one.name) is old
        )
        return f"replace({code}, {field}={py.code(value)})"
    if value == NULL:
        return f"{code}.drop(columns={literal(key)})"
    return assigned(code, {key: column_code(py, value, owner, key)})


@rule("[[<-", "[<-")
def _set_part(py: Translator, function: str, x: Expression, dots: Call, value: Expression) -> str:
    """What pandas can say as an expression. `in_place` has the rest."""
    code, owner = py.both(x)
    match dots.arguments:
        case (Constant(str()) as name,) | (Symbol(""), Constant(str()) as name) if not isinstance(
            owner, pd.Series | dict
        ):
            return _set_field(py, x, name, value)
        case (at,) if isinstance(owner, dict) and function == "[[<-":
            return f"{{**{code}, {key_of(py, code, at)}: {py.code(value)}}}"
        case (Symbol(""),) if isinstance(owner, pd.DataFrame):
            return py.frame(value)[0]
        case (at,) if isinstance(owner, pd.Index):
            return _set_labels(py, code, index_of(py, at, pd.RangeIndex(len(owner))), value)
        case (at,) | (Symbol(""), at) if value == NULL:
            gone = index_of(py, at, owner.columns)
            if gone.kind == "mask":
                return f"{code}.loc[:, ~{gone.code}]"
            is_named = gone.kind == "labels"
            return (
                f"{code}.drop(columns={gone.code})"
                if is_named
                else columns_at(py, code, without(gone))
            )
        case (Call("which", (condition,)) | condition,) if function == "[<-":
            where, mask = py.both(condition)
            if isinstance(getattr(mask, "dtype", None), pd.BooleanDtype):
                where, mask = f"{where}.fillna(False)", mask.fillna(False).astype(bool)
            if np.shape(mask) == np.shape(owner) and np.asarray(mask).dtype.kind == "b":
                return _masked(py, py.pandas(x)[0], where, value)
    raise Untranslatable


def _masked(py: Translator, code: str, where: str, value: Expression) -> str:
    other, values = py.both(value)
    if np.ndim(values):
        raise Untranslatable
    owner = py.evaluate(code)
    if not (pd.isna(values) or isinstance(values, str)) and any(
        map(is_text, dict(pd.DataFrame(owner)).values())
    ):
        # Among words R writes the number as a word.
        word_ = literal(f"{values:.15g}") if is_literal(other) else f"'{{:.15g}}'.format({other})"
        if owner.ndim == 1:
            other = word_
        else:
            each = (
                f"_l_c.mask({where}[_l_c.name], {other} if _l_c.dtype.kind in 'biuf' else {word_})"
            )
            return f"{code}.apply(lambda _l_c: {each} if {where}[_l_c.name].any() else _l_c)"
    if tidy(where) == tidy(f"{code}.isna()"):
        return f"{code}.fillna({other})"
    return f"{code}.mask({where})" if other == "(np.nan)" else f"{code}.mask({where}, {other})"


def _set_labels(py: Translator, labels: str, index: Index, value: Expression) -> str:
    if index.kind == "mask":
        return f"{labels}.where(~{index.code}, {py.code(value)})"
    if index.kind != "positions":
        raise Untranslatable
    old = f"{labels}[{kept(index).code}]"
    return f"pd.Series({labels}).replace(dict(zip({old}, {vector(py, value)}, strict=True)))"


def in_place(py: Translator, variable: str, target: Call, value: Expression) -> list[str]:
    """The statements for `x[i, j] <- value`, where `variable` is the port's own copy of `x`."""
    owner, (new, values) = py.evaluate(variable), py.both(value)
    _, *indices = target.arguments
    if isinstance(owner, dict):
        return [f"{variable}[{key_of(py, variable, indices[0])}] = {new}"]
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        new, values = f"{new}.iloc[:, 0]", values.iloc[:, 0]
    if isinstance(values, pd.Series | pd.DataFrame) and not (
        isinstance(owner, pd.DataFrame) and values.index.equals(owner.index)
    ):
        new += ".to_numpy()"
    if not isinstance(owner, pd.DataFrame):
        (at,) = indices
        index = index_of(py, at, getattr(owner, "axes", [pd.RangeIndex(len(owner))])[0])
        # A vector that is numbered from 0 can grow by `loc`, as R's do.
        is_numbered = isinstance(owner, pd.Series) and owner.index.dtype.kind == "i"
        grows = is_numbered and index.single and owner.index.equals(pd.RangeIndex(len(owner)))
        accessor = ".iloc" if index.kind == "positions" and not grows else ".loc"
        _refuse(index)
        if index.kind == "mask" and isinstance(owner, pd.Series) and np.isscalar(values):
            return [f"{variable} = {_masked(py, variable, index.code, value)}"]
        part = f"{variable}{accessor if isinstance(owner, pd.Series) else ''}[{index.code}]"
        is_whole = isinstance(owner, pd.Series) and owner.dtype.kind in "iu"
        return [
            *([f"{variable} = {variable}.astype(float)"] if is_whole else []),
            f"{part} = {new}",
        ]
    if len(indices) == 1 and np.ndim(py.both(indices[0])[1]) == 2:
        return [f"{variable} = filled({variable}, {py.code(indices[0])}, {new})"]
    rows = index_of(py, indices[0] if len(indices) == 2 else OMITTED, owner.index)
    columns = index_of(py, indices[-1], owner.columns)
    _refuse(rows)
    labels = columns.code
    if columns.kind == "without":
        labels = f"{variable}.columns.delete({labels})"
    elif columns.kind in ("positions", "mask"):
        labels = f"{variable}.columns[{labels}]"
    elif columns.kind == "all but":
        labels = f"{columns_at(py, variable, columns)}.columns"
    if rows.kind == "all":
        is_new = (
            columns.kind == "positions"
            and columns.single
            and py.evaluate(columns.code) == owner.shape[1]
        )
        if is_new:
            labels = f"'V{{}}'.format({py.whole(indices[-1])})"
        return [f"{variable}[{labels}] = {new}"]
    if rows.kind == "mask" and columns.single and np.isscalar(values):
        # Unlike `loc`, this lets a column of whole numbers take a fraction.
        column = f"{variable}[{labels}]"
        return [f"{column} = {_masked(py, column, rows.code, value)}"]
    # R makes room for a fraction in a column of whole numbers, and pandas refuses it.
    whole = f"{variable}.select_dtypes('integer')"
    widened = f"{variable} = {variable}.astype(dict.fromkeys({whole}, float))"
    lines = [widened] if py.evaluate(whole).size else []
    if rows.kind == "positions" and rows.single and py.evaluate(rows.code) == len(owner):
        return [*lines, f"{variable}.loc[{rows.code}, {labels}] = {new}"]
    if rows.kind == "positions" and columns.kind in ("positions", "all"):
        return [*lines, f"{variable}.iloc[{rows.code}, {columns.code}] = {new}"]
    chosen = f"{variable}.index[{rows.code}]" if rows.kind == "positions" else rows.code
    return [*lines, f"{variable}.loc[{chosen}, {labels}] = {new}"]


def _refuse(index: Index) -> None:
    if index.kind in ("without", "all but"):
        raise Untranslatable
