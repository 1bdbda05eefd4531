"""R's `$`, `[[` and `[`, to read and to set. A position stays a position, and a name a name."""

import ast
import dataclasses
import keyword
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from parity.migration.emit.program import tidy
from parity.migration.trace.syntax import (
    MISFITS,
    NULL,
    OMITTED,
    TRUE,
    Call,
    Constant,
    Expression,
    Symbol,
    Untranslatable,
    word,
)
from parity.migration.translate.arguments import python_name
from parity.migration.translate.expressions import Translator, is_literal, is_text, rule
from parity.migration.translate.literals import literal, spelling
from parity.migration.translate.rules.operators import (
    unaligned,
    vector,
    with_gaps,
)

_SHARES = {"Proportion of Variance": 5, "Cumulative Proportion": 5}
_MATRICES = ("loadings", "rotation", "x", "scores", "vectors")
_FIELDS = {"vaccounted": "variance"}


class Index(NamedTuple):
    """`without` leaves out positions that are always there, and `all but` any that are found."""

    kind: Literal["all", "positions", "without", "all but", "labels", "mask"]
    code: str = ":"
    single: bool = False
    with_gaps: str = ""
    """The mask with its missing values, if it can have any."""


def index_of(py: Translator, index: Expression, labels: "pd.Index[Any]", size: str = "") -> Index:
    """`size` is the code for the length of the axis."""
    match index:
        case Symbol(""):
            return Index("all")
        case Call("(" | "c", (inner,), ("",)):
            return index_of(py, inner, labels, size)
        case Call("which", (condition,)):
            return index_of(py, condition, labels)._replace(with_gaps="")
        case Call(":", (Constant(0), end)):
            return index_of(py, Call.of(":", Constant(1), end), labels, size)
        case Call(":", ends) if tuple(map(py.first, ends)) != ends:
            return index_of(py, Call.of(":", *map(py.first, ends)), labels, size)
        case Call(":", (start, end)) if 0 < py.both(start)[1] <= py.both(end)[1]:
            first, last = py.whole(start, -1), py.whole(end)
            is_open = size and tidy(last) == tidy(size)
            return Index("positions", f"{'' if first == '0' else first}:{'' if is_open else last}")
        case Call("-", (unwanted,)):
            return _without(index_of(py, unwanted, labels))
    code, value = py.both(index)
    if np.ndim(value) == 2 and value.shape[1] == 1:
        return index_of(py, Call.of("as.vector", index), labels)
    if isinstance(value, pd.Series | pd.Index) and isinstance(value.dtype, pd.CategoricalDtype):
        return index_of(py, Call.of("as.integer", index), labels)
    if isinstance(getattr(value, "dtype", None), pd.BooleanDtype):
        known = unaligned(f"{code}.fillna(False).astype(bool)", value, labels)
        return Index("mask", known, with_gaps=with_gaps(py, index))
    if np.size(value) and np.asarray(value).dtype.kind == "b":
        if size and is_literal(code) and np.size(value) < len(labels):
            return Index("mask", f"np.resize({code}, {size})")
        exact = with_gaps(py, index)
        return Index(
            "mask", unaligned(code, value, labels), with_gaps="" if exact == code else exact
        )
    if is_text(value):
        return Index("labels", code, isinstance(value, str))
    if np.size(value) and np.max(value) < 0:
        return _without(Index("positions", py.whole(Call.of("abs", index), -1), np.isscalar(value)))
    return Index("positions", py.whole(index, -1), np.isscalar(value))


def _without(index: Index) -> Index:
    if index.kind not in ("positions", "mask"):
        raise Untranslatable
    is_slice = isinstance(ast.parse(f"_[{index.code}]", mode="eval").body.slice, ast.Slice)  # type: ignore[attr-defined]
    if not (index.single or is_slice or is_literal(index.code)):
        return Index("all but", index.code)
    if index.code == "0" or (index.code[1:].isdigit() and index.code[0] == ":"):
        return Index("positions", f"{index.code[1:] or 1}:")
    return Index("without", index.code)


def _rows(py: Translator, code: str, index: Index) -> str:
    if index.kind == "all but":
        return f"all_but({code}, {index.code})"
    if index.with_gaps and not py.top.is_data_table(code):
        return f"rows_if({code}, {index.with_gaps})"
    if index.kind == "without":
        return py.using(code, lambda _, table: f"{table}.drop({table}.index[{index.code}])")
    accessor = {"positions": ".iloc", "labels": ".loc"}.get(index.kind, "")
    return code if index.kind == "all" else f"{code}{accessor}[{index.code}]"


def columns_at(py: Translator, code: str, index: Index) -> str:
    if index.kind == "all but":
        return f"all_but({code}, {index.code}, axis=1)"
    if index.kind == "without":
        return py.using(code, lambda _, one: f"{one}.drop(columns={one}.columns[{index.code}])")
    accessor = {"positions": ".iloc[:, ", "mask": ".loc[:, "}.get(index.kind, "[")
    return code if index.kind == "all" else f"{code}{accessor}{index.code}]"


def _kept(index: Index) -> Index:
    """Without the dropping of a dimension."""
    return Index(index.kind, f"[{index.code}]") if index.single else index


@rule("[")
def _subscript(py: Translator, x: Expression, dots: Call, drop: Expression = TRUE) -> str:
    if len(dots.arguments) == 1 and np.ndim(py.both(x)[1]) < 2:
        return _elements(py, x, dots.arguments[0])
    if len(dots.arguments) == 3:
        *cells, layer = dots.arguments
        code = f"pd.DataFrame({py.code(x)}[:, :, {py.whole(layer, -1)}])"
        inside = dataclasses.replace(py, variables={**py.variables, ".layer": code})
        return _subscript(inside, Symbol(".layer"), Call.of("...", *cells))
    code, table = py.pandas(x)
    *first, second = dots.arguments
    if table.ndim == 1:
        # The product of a matrix and a vector is a column in R.
        code, table = f"{code}.to_frame()", table.to_frame()
    if not first and second != OMITTED and _counts_cells(py, x, second):
        return _elements(py, Call.of("as.vector", x), second)
    if not first and np.ndim(py.both(second)[1] if second != OMITTED else 0) == 2:
        return f"{code}.to_numpy().T[np.asarray({py.code(second)}).T]"
    match first, second:
        case [] | [Symbol("")], Call("sapply", (whole, Symbol("is.numeric"))) if (
            py.code(whole) == code
        ):
            return f"{code}.select_dtypes('number')"
    columns = index_of(py, second, table.columns, f"{code}.shape[1]")
    if not first or not py.constant(drop):
        columns = _kept(columns)
    match first:
        case [Call("complete.cases", (whole,))] if py.code(whole) == code:
            return columns_at(py, f"{code}.dropna()", columns)
    rows = index_of(py, first[0], table.index, f"len({code})") if first else Index("all")
    is_mixed = table.dtypes.nunique() > 1 and not columns.single
    rows = _kept(rows) if is_mixed or not py.constant(drop) else rows
    if rows.kind == columns.kind == "positions":
        return f"{code}.iloc[{rows.code}, {columns.code}]"
    if {rows.kind, columns.kind} <= {"labels", "mask"} and not rows.with_gaps:
        return f"{code}.loc[{rows.code}, {columns.code}]"
    if rows.single:
        return _rows(py, columns_at(py, code, columns), rows)
    return columns_at(py, _rows(py, code, rows), columns)


def _counts_cells(py: Translator, x: Expression, at: Expression) -> bool:
    """With one index, R takes the columns of a data frame but the cells of a matrix."""
    positions, width = np.asarray(py.both(at)[1]), py.both(x)[1].shape[1]
    if positions.dtype.kind not in "iuf" or positions.ndim > 1 or not positions.size:
        return False
    match x:
        case Call("$", (_, Symbol(field))) if field in _MATRICES:
            return True
    return bool(positions.max() > width or (width == 1 and not isinstance(x, Symbol)))


def _elements(py: Translator, x: Expression, at: Expression) -> str:
    code, value = py.both(x)
    if np.isscalar(value) and at == Constant(1):
        return code
    if isinstance(value, pd.Series):
        return _rows(py, code, index_of(py, at, value.index, f"len({code})"))
    index = index_of(py, at, pd.RangeIndex(len(value)), f"len({code})")
    if index.kind == "without":
        return f"np.delete({code}, {index.code})"
    if index.kind == "all but" or index.with_gaps:
        return _rows(py, py.pandas(x)[0], index)
    is_plain = index.single or (index.kind == "positions" and ":" in index.code)
    return f"{code if is_plain else py.array(x)[0]}[{index.code}]"


@rule("[[")
def _element(py: Translator, x: Expression, i: Expression, j: Expression | None = None) -> str:
    if j:
        return _subscript(py, x, Call.of("...", i, j))
    if isinstance(i, Constant) and isinstance(i.value, str):
        return _field(py, x, i)
    code, value = py.both(x)
    if isinstance(value, dict):
        return f"{code}[{_key(py, code, i)}]"
    if isinstance(value, pd.DataFrame):
        return columns_at(py, code, index_of(py, i, value.columns))
    return _elements(py, x, i)


def _key(py: Translator, entries: str, i: Expression) -> str:
    """Of a list with names, R also takes an element by its position."""
    key, at = py.both(i)
    is_named = any(isinstance(one, str) for one in py.evaluate(entries))
    return f"list({entries})[{py.whole(i, -1)}]" if is_named and not isinstance(at, str) else key


@rule("$")
def _field(py: Translator, x: Expression, name: Expression) -> str:
    """R takes the start of a name too."""
    key = word(name)
    if isinstance(x, Symbol) and x.name not in py.variables and (part := py.top.part(x.name, key)):
        return part
    code, value = py.both(x)
    if isinstance(value, pd.DataFrame | pd.Series | dict):
        labels = [str(label) for label in value.keys()]  # noqa: SIM118
        if isinstance(value, dict) and not value and py.nested:
            return f"{code}.get({literal(key)})"
        fitting = [label for label in labels if label.startswith(key)]
        if fitting := fitting or [label for label in labels if label == spelling(key)]:
            return _entry(code, min(fitting, key=len))
        # What `summary` gave for principal components.
        if key == "sdev":
            return f"{code}.loc['Standard deviation']"
        if key == "importance":
            return f"{code}.T.round({_SHARES}).T"
        raise Untranslatable
    return f"{code}.{_attribute(value, key)}"


def _entry(code: str, key: str) -> str:
    """Of a dict that is written out, only that part."""
    if isinstance(tree := ast.parse(code, mode="eval").body, ast.Dict) and all(tree.keys):
        return ast.unparse(tree.values[[getattr(one, "value", "") for one in tree.keys].index(key)])
    return f"{code}[{literal(key)}]"


def _attribute(result: object, r_name: str) -> str:
    public = [name for name in dir(result) if not name.startswith("_")]
    wanted = python_name(r_name)
    fitting = [name for name in public if name.startswith(wanted)]
    return min(fitting or [_FIELDS[wanted]], key=len)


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
        old = getattr(owner, _attribute(owner, key))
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
            return f"{{**{code}, {_key(py, code, at)}: {py.code(value)}}}"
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
                else columns_at(py, code, _without(gone))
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
    old = f"{labels}[{_kept(index).code}]"
    return f"pd.Series({labels}).replace(dict(zip({old}, {vector(py, value)}, strict=True)))"


def in_place(py: Translator, variable: str, target: Call, value: Expression) -> list[str]:
    """The statements for `x[i, j] <- value`, where `variable` is the port's own copy of `x`."""
    owner, (new, values) = py.evaluate(variable), py.both(value)
    _, *indices = target.arguments
    if isinstance(owner, dict):
        return [f"{variable}[{_key(py, variable, indices[0])}] = {new}"]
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


@rule("head", "tail")
def _end(py: Translator, function: str, x: Expression, n: Expression = Constant(6)) -> str:
    return f"{py.pandas(x)[0]}.{function}({py.whole(n)})"
