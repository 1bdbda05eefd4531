"""Adding and changing columns, in base R and the tidyverse."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from parity.migration.trace.syntax import (
    ASSIGNMENTS,
    NULL,
    Call,
    Expression,
    Symbol,
    Untranslatable,
    symbols,
    word,
)
from parity.migration.translate.expressions import Translator, rule
from parity.migration.translate.groups import in_groups
from parity.migration.translate.literals import literal
from parity.migration.translate.rules.applying import applied, on_columns
from parity.migration.translate.rules.columns import selection_of
from parity.migration.translate.rules.setting import assigned, column_code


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
    if isinstance(function := given[".fns"], Call) and function.function == "~":
        function = Call.of("~", Call.of(".with_gaps", *function.arguments))
    changed = on_columns(py, columns, function, extra)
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


in_groups(True, "mutate", "transmute")
