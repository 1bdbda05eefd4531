"""Choosing and renaming columns, in base R and the tidyverse."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from parity.migration.emit.helpers import make_name
from parity.migration.trace.syntax import (
    Call,
    Constant,
    Expression,
    Symbol,
    Untranslatable,
    word,
)
from parity.migration.translate.expressions import Translator, rule
from parity.migration.translate.groups import ROWWISE, groups_of
from parity.migration.translate.literals import literal
from parity.migration.translate.rules.applying import applied, on_columns
from parity.migration.translate.rules.indexing import columns_at, index_of
from parity.migration.translate.rules.operators import vector

_PATTERNS = {"starts_with": "(?i)^{}", "ends_with": "(?i){}$", "contains": "(?i){}"}
_MAX_RENAMED = 3
_TYPES = {
    "is.numeric": "'number'",
    # pandas 2 and 3 have no name for text in common.
    "is.character": "exclude=['number', 'bool', 'category', 'datetime', 'datetimetz']",
    "is.factor": "'category'",
}


def as_dict(codes: Mapping[Any, str]) -> str:
    return f"{{{', '.join(f'{literal(key)}: {code}' for key, code in codes.items())}}}"


def renamed(table: str, names: Mapping[Any, Any]) -> str:
    changed = {old: literal(new) for old, new in names.items() if old != new}
    if len(changed) > _MAX_RENAMED and all(make_name(str(k)) == v for k, v in names.items()):
        return f"{table}.rename(columns=make_name)"
    return f"{table}.rename(columns={as_dict(changed)})" if changed else table


def selection_of(py: Translator, table: str, selection: Expression) -> str:
    """The table with just the columns of one selection of `subset` or dplyr."""
    match selection:
        case Call(":", (Symbol(first), Symbol(last))) if py.among(table).is_column(first):
            return f"{table}.loc[:, {literal(first)}:{literal(last)}]"
        case Call(":", (Constant(str(first)), Constant(str(last)))):
            return f"{table}.loc[:, {literal(first)}:{literal(last)}]"
        case Call("any_of" | "one_of", (names,)):
            return f"{table}.filter(items={vector(py, names)})"
        case Call("last_col", ()):
            return f"{table}.iloc[:, -1:]"
        case Call("num_range", (prefix, numbers)):
            return selection_of(py, table, Call.of("any_of", Call.of("paste0", prefix, numbers)))
        case Call("&", sides):
            first, second = (selection_of(py, table, one) for one in sides)
            return f"{first}.filter(items=[_l_c for _l_c in {first} if _l_c in {second}])"
        case Call("|", sides):
            return selected(py, table, Call.of("c", *sides))
        case Call(helper, (Call("c", texts),)) if helper in (*_PATTERNS, "matches"):
            return selected(py, table, Call.of("c", *(Call.of(helper, one) for one in texts)))
        case Call("(" | "c" | "vars" | "all_of" | "one_of"):
            return selected(py, table, selection)
        case Call("-" | "!"):
            return selected(py, table, Call.of("c", selection))
        case Call("everything"):
            return table
        case Call("where", (Symbol(test),)) | Symbol(test) if test in _TYPES:
            return f"{table}.select_dtypes({_TYPES[test]})"
        case Call("where", (test,)):
            return f"{table}.loc[:, {on_columns(py, table, test)}]"
        case Call(helper, (Constant(str(text)),)) if helper in (*_PATTERNS, "matches"):
            pattern = (
                _PATTERNS[helper].format(re.escape(text)) if helper in _PATTERNS else f"(?i){text}"
            )
            return f"{table}.filter(regex={literal(pattern)})"
    if name := _column(py, table, selection):
        return f"{table}[[{literal(name)}]]"
    index = index_of(py, selection, py.evaluate(table).columns)
    return columns_at(py, table, index._replace(code=f"[{index.code}]") if index.single else index)


def _column(py: Translator, table: str, selection: Expression) -> str | None:
    match selection:
        case Symbol(name) | Constant(str(name)) if py.among(table).is_column(name):
            return name
    return None


def names_of(py: Translator, table: str, selections: list[Expression]) -> str:
    """A list of the columns that are selected, in which only the script's own names are fixed."""
    items = []
    for one in selections:
        if isinstance(one, Call) and one.function in ("c", "vars") and not _unwanted(one):
            items.append(names_of(py, table, list(one.arguments))[1:-1])
        else:
            name = _column(py, table, one)
            items.append(literal(name) if name else f"*{selection_of(py, table, one)}.columns")
    return f"[{', '.join(items)}]"


def _unwanted(selections: Call) -> list[Expression]:
    negated = [one for one in selections.arguments if isinstance(one, Call)]
    return [one.arguments[0] for one in negated if one.function in "-!" and len(one.arguments) == 1]


def selected(py: Translator, table: str, selections: Call) -> str:
    unwanted = _unwanted(selections)
    wanted = [one for one in selections.arguments if not _unwanted(Call.of("c", one))]
    code = table
    if wanted and wanted[0] is selections.arguments[0]:
        names = names_of(py, table, wanted)
        if not pd.Index(py.evaluate(names)).is_unique:
            names = f"list(dict.fromkeys({names}))"
        code = selection_of(py, table, wanted[0]) if len(wanted) == 1 else f"{table}[{names}]"
    if unwanted:
        code += f".drop(columns={names_of(py, table, unwanted)})"
    return renamed(code, {word(old): new for new, old in selections.pairs if new})


@rule("select")
def _select(py: Translator, data_: Expression, dots: Call) -> str:
    code = py.using(py.frame(data_)[0], partial(selected, selections=dots))
    # dplyr keeps the columns that group a table.
    lost = [one for one in groups_of(py, data_) if one not in (ROWWISE, *py.evaluate(code))]
    return f"pd.concat([{py.code(data_)}[{literal(lost)}], {code}], axis=1)" if lost else code


@rule("select_if", "keep", "Filter")
def _select_if(py: Translator, function: str, x: Expression, y: Expression) -> str:
    table, test = (y, x) if function == "Filter" else (x, y)
    return _select(py, table, Call.of("c", Call.of("where", test)))


@rule("pull")
def _pull(py: Translator, data_: Expression, var: Expression) -> str:
    code = py.frame(data_)[0]
    return (
        py.using(code, partial(selection_of, selection=var)) + ".iloc[:, 0]"
        if not (name := _column(py, code, var))
        else f"{code}[{literal(name)}]"
    )


@rule("rename")
def _rename(py: Translator, data_: Expression, dots: Call) -> str:
    code = py.frame(data_)[0]
    if dots.names == ("",) and isinstance(only := dots.arguments[0], Call) and only.function == "c":
        dots = only
    if all(isinstance(old, Constant) and isinstance(old.value, int) for old in dots.arguments):
        for new, at in dots.pairs:
            data_ = Call.of(
                "names<-",
                data_,
                value=Call.of("[<-", Call.of("names", data_), at, value=Constant(new)),
            )
        return py.code(data_)
    return renamed(code, {word(old): new for new, old in dots.pairs})


@rule("rename_with", "rename_all")
def _rename_with(py: Translator, data_: Expression, fn: Expression, dots: Call) -> str:
    code, table = py.frame(data_)
    local, body = applied(py, fn, table.columns, "names", dots)
    return py.using(
        code, lambda _, one: f"{one}.set_axis((lambda {local}: {body})({one}.columns), axis=1)"
    )


@rule("relocate")
def _relocate(
    py: Translator,
    data_: Expression,
    dots: Call,
    before: Expression | None = None,
    after: Expression | None = None,
) -> str:
    if any(dots.names):
        raise Untranslatable("relocate")

    def moved(at: Translator, table: str) -> str:
        names = names_of(at, table, list(dots.arguments))
        anchor = selection_of(at, table, before or after or Constant(1))
        place = (
            f"{table}.columns.get_loc({anchor}.columns[{-1 if after else 0}]) + {int(bool(after))}"
        )
        first = f"{table}.columns[: {place}].drop({names}, errors='ignore')"
        return f"{table}[pd.Index([*{first}, *{names}, *{table}]).unique()]"

    return py.using(py.frame(data_)[0], moved)
