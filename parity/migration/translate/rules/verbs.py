"""Table verbs of base R and the tidyverse: choosing and adding rows and columns."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.migration.emit.helpers import make_name
from parity.migration.trace.syntax import (
    ASSIGNMENTS,
    FALSE,
    NULL,
    OMITTED,
    Call,
    Constant,
    Expression,
    Symbol,
    Untranslatable,
    symbols,
    word,
)
from parity.migration.translate.expressions import Translator, rule
from parity.migration.translate.literals import literal
from parity.migration.translate.rules.applying import applied, on_columns
from parity.migration.translate.rules.groups import ROWWISE, groups_of, in_groups
from parity.migration.translate.rules.indexing import assigned, column_code, columns_at, index_of
from parity.migration.translate.rules.operators import unaligned, vector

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


def _where(py: Translator, table: str, conditions: tuple[Expression, ...]) -> str:
    def met(at: Translator, one: str) -> str:
        labels = at.evaluate(one).index
        return " & ".join(unaligned(*at.among(one).both(test), labels) for test in conditions)

    mask = py.lazily(table, met)
    return f"{table}{'.loc' if mask.startswith('lambda') else ''}[{mask}]"


@rule("subset")
def _subset(
    py: Translator,
    x: Expression,
    subset: Expression = OMITTED,
    select: Expression | None = None,
    drop: Expression = FALSE,
) -> str:
    if np.ndim(py.both(x)[1]) == 1:
        return py.code(Call.of("[", x, Call.of("which", subset)))
    code = py.frame(x)[0]
    if subset != OMITTED:
        code = _where(py, code, (subset,))
    return py.using(code, partial(selection_of, selection=select)) if select else code


@rule("filter")
def _filter(py: Translator, data_: Expression, dots: Call) -> str:
    return _where(py, py.frame(data_)[0], dots.arguments)


@rule("slice")
def _slice(py: Translator, data_: Expression, rows: Expression) -> str:
    return py.code(Call.of("[", data_, rows, OMITTED, drop=FALSE))


@rule("drop_na", "distinct")
def _drop_rows(
    py: Translator, function: str, data_: Expression, dots: Call, keep_all: Expression = FALSE
) -> str:
    if function == "distinct" and dots.arguments and py.constant(keep_all):
        return f"{py.frame(data_)[0]}.drop_duplicates({literal(list(map(word, dots.arguments)))})"
    if function == "distinct":
        code = _select(py, data_, dots) if dots.arguments else py.frame(data_)[0]
        return f"{code}.drop_duplicates()"

    def complete(at: Translator, table: str) -> str:
        subset = f"subset={names_of(at, table, list(dots.arguments))}" if dots.arguments else ""
        return f"{table}.dropna({subset})"

    return py.using(py.frame(data_)[0], complete)


@rule("arrange")
def _arrange(py: Translator, data_: Expression, dots: Call) -> str:
    falls = [isinstance(one, Call) and one.function in ("desc", "-") for one in dots.arguments]
    values = [
        one.arguments[0] if down and isinstance(one, Call) else one
        for one, down in zip(dots.arguments, falls, strict=True)
    ]
    # A key that is worked out gets a column for as long as the sorting takes.
    keys = [one.name if isinstance(one, Symbol) else f"key_{at}" for at, one in enumerate(values)]
    made = {key: one for key, one in zip(keys, values, strict=True) if not isinstance(one, Symbol)}
    code = _mutate(py, "mutate", data_, Call.of("...", **made))
    dropped = f".drop(columns={literal(list(made))})" if made else ""
    order = f", ascending={[not one for one in falls]}" if any(falls) else ""
    return f"{code}.sort_values({literal(keys)}{order}, kind='stable'){dropped}"


def _new_column(name: str, value: Expression) -> Callable[[Translator, str], str]:
    return lambda py, table: column_code(py.among(table), value, py.evaluate(table), name)


@rule("mutate", "transform", "transmute")
def _mutate(py: Translator, function: str, data_: Expression, dots: Call) -> str:
    """In `mutate` each column sees those before it, and in `transform` none does."""
    if place := {name: one for name, one in dots.pairs if name in (".before", ".after")}:
        new = {name: one for name, one in dots.pairs if name not in place}
        made = Call.of(function, data_, **new)
        return py.code(Call.of("relocate", made, *map(Symbol, new), **place))
    if any(name in (".by", ".keep") for name in dots.names):
        raise Untranslatable(function)
    code = start = py.frame(data_)[0]
    waiting: dict[str, str] = {}
    for name, value in dots.pairs:
        if function != "transform" and (not name or waiting.keys() & symbols(value)):
            code = start = assigned(code, waiting) if waiting else code
            waiting = {}
        if isinstance(value, Call) and value.function == "across" and not name:
            code = start = py.using(code, partial(_across, across=value))
        elif name and value == NULL:
            code = start = (
                f"{assigned(code, waiting) if waiting else code}"
                f".drop(columns={literal(name)}, errors='ignore')"
            )
            waiting = {}
        elif name or function != "transmute":
            waiting[name or word(value)] = py.lazily(start, _new_column(name or word(value), value))
    code = assigned(code, waiting) if waiting else code
    kept = [name or word(one) for name, one in dots.pairs] if function == "transmute" else []
    return f"{code}[{literal(kept)}]" if kept else code


def _across(py: Translator, table: str, across: Call) -> str:
    given, extra = across.matched((".cols", ".fns", "...", ".names"))
    columns = selection_of(py, table, given.get(".cols", Call.of("everything")))
    if py.evaluate(columns).columns.empty:
        # Today's data have no such column, so the function is tried on any other.
        local, body = applied(py, given[".fns"], py.evaluate(table).iloc[:, 0], "column", extra)
        return f"{table}.assign(**{{_l_name: {body} for _l_name, {local} in {columns}.items()}})"
    changed = on_columns(py, columns, given[".fns"], extra)
    if ".names" in given:
        start, end = re.split(r"\{\.?col\}", py.constant(given[".names"]))
        changed += f".add_prefix({literal(start)})" if start else ""
        changed += f".add_suffix({literal(end)})" if end else ""
        return f"{table}.assign(**{changed})"
    return changed if columns == table else f"{table}.assign(**{changed})"


@rule(
    *(
        f"{verb}_{scope}"
        for verb in ("mutate", "summarise", "summarize")
        for scope in ("all", "if", "at")
    )
)
def _scoped(py: Translator, function: str, data_: Expression, dots: Call) -> str:
    verb, scope = function.split("_")
    arguments, names = list(dots.arguments), dots.names
    if scope == "all":
        arguments, names = [Call.of("everything"), *arguments], ("", *names)
    elif scope == "if":
        arguments[0] = Call.of("where", arguments[0])
    return py.code(Call.of(verb, data_, Call("across", tuple(arguments), names)))


@rule("within")
def _within(py: Translator, data: Expression, expr: Expression) -> str:
    """R adds the new columns last first."""
    steps = expr.arguments if isinstance(expr, Call) and expr.function == "{" else (expr,)
    if not all(isinstance(one, Call) and one.function in ASSIGNMENTS for one in steps):
        raise Untranslatable("within")
    targets, values = zip(*(one.arguments for one in steps if isinstance(one, Call)), strict=True)
    names = tuple(map(word, targets))
    code = _mutate(py, "mutate", data, Call("...", values, names))
    new = [name for name in dict.fromkeys(names) if name not in py.frame(data)[1].columns]
    order = f"[[*{{0}}.columns.drop({literal(new)}), *{literal(new[::-1])}]]"
    return (
        py.using(code, lambda _, one: one + order.replace("{0}", one, 1)) if len(new) > 1 else code
    )


@rule("with")
def _with(py: Translator, data: Expression, expr: Expression) -> str:
    code, value = py.both(data)
    if isinstance(value, dict):
        fields = {name: f"{code}[{literal(name)}]" for name in value}
        return replace(py, variables=py.variables | fields).code(expr)
    return py.among(py.frame(data)[0]).code(expr)


def _table(py: Translator) -> str:
    if py.table is None:
        raise Untranslatable
    return py.table


@rule("n")
def _count(py: Translator) -> str:
    return f"len({_table(py)})"


@rule("row_number")
def _row_number(py: Translator) -> str:
    return f"np.arange(1, len({_table(py)}) + 1)"


@rule("across", "pick", "c_across")
def _picked(py: Translator, function: str, cols: Expression | None = None) -> str:
    return (selection_of(py, _table(py), cols) if cols else _table(py)) + (
        ".iloc[0]" if function == "c_across" else ""
    )


@rule("if_all", "if_any")
def _in_columns(py: Translator, function: str, cols: Expression, fns: Expression) -> str:
    return f"{on_columns(py, _picked(py, 'pick', cols), fns)}.{function[3:]}(axis=1)"


@rule("slice_head", "slice_tail")
def _slice_end(
    py: Translator, function: str, data_: Expression, n: Expression = Constant(1)
) -> str:
    return f"{py.frame(data_)[0]}.{function[6:]}({py.whole(n)})"


@rule("slice_max", "slice_min")
def _extremes(
    py: Translator,
    function: str,
    data_: Expression,
    order_by: Expression,
    n: Expression = Constant(1),
) -> str:
    """With all that tie for the last place."""
    key, order = literal(word(order_by)), f"ascending={function == 'slice_min'}"
    ranked = f"{py.frame(data_)[0]}.sort_values({key}, {order}, kind='stable')"
    return (
        f"{ranked}.loc[lambda _l_d: _l_d[{key}].rank(method='min', na_option='bottom', "
        f"{order}) <= {py.code(n)}]"
    )


@rule("top_n")
def _top(py: Translator, x: Expression, n: Expression, wt: Expression) -> str:
    count, key = py.constant(n), literal(word(wt))
    return (
        f"{py.frame(x)[0]}.loc[lambda _l_d: _l_d[{key}].rank(method='min', "
        f"ascending={count < 0}) <= {abs(count)}]"
    )


@rule("fill")
def _fill(py: Translator, data: Expression, dots: Call) -> str:
    if any(dots.names):
        raise Untranslatable("fill")
    return py.using(
        py.frame(data)[0], lambda at, one: f"{one}.assign(**{selected(at, one, dots)}.ffill())"
    )


in_groups(True, "mutate", "transmute", "filter", "top_n", "fill")
in_groups(False, "slice", "slice_head", "slice_tail", "slice_max", "slice_min")
