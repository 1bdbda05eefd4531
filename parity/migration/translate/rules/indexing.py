"""R's `$`, `[[` and `[`, to read. A position stays a position, and a name a name."""

import ast
import dataclasses
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from parity.migration.emit.program import tidy
from parity.migration.trace.syntax import (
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
            return without(index_of(py, unwanted, labels))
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
        return without(Index("positions", py.whole(Call.of("abs", index), -1), np.isscalar(value)))
    return Index("positions", py.whole(index, -1), np.isscalar(value))


def without(index: Index) -> Index:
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


def kept(index: Index) -> Index:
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
        columns = kept(columns)
    match first:
        case [Call("complete.cases", (whole,))] if py.code(whole) == code:
            return columns_at(py, f"{code}.dropna()", columns)
    rows = index_of(py, first[0], table.index, f"len({code})") if first else Index("all")
    is_mixed = table.dtypes.nunique() > 1 and not columns.single
    rows = kept(rows) if is_mixed or not py.constant(drop) else rows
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
        return f"{code}[{key_of(py, code, i)}]"
    if isinstance(value, pd.DataFrame):
        return columns_at(py, code, index_of(py, i, value.columns))
    return _elements(py, x, i)


def key_of(py: Translator, entries: str, i: Expression) -> str:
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
    return f"{code}.{attribute(value, key)}"


def _entry(code: str, key: str) -> str:
    """Of a dict that is written out, only that part."""
    if isinstance(tree := ast.parse(code, mode="eval").body, ast.Dict) and all(tree.keys):
        return ast.unparse(tree.values[[getattr(one, "value", "") for one in tree.keys].index(key)])
    return f"{code}[{literal(key)}]"


def attribute(result: object, r_name: str) -> str:
    public = [name for name in dir(result) if not name.startswith("_")]
    wanted = python_name(r_name)
    fitting = [name for name in public if name.startswith(wanted)]
    return min(fitting or [_FIELDS[wanted]], key=len)


@rule("head", "tail")
def _end(py: Translator, function: str, x: Expression, n: Expression = Constant(6)) -> str:
    return f"{py.pandas(x)[0]}.{function}({py.whole(n)})"
