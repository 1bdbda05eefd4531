"""The `apply` family."""

import re
from contextlib import suppress
from typing import Any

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
    terms_of,
    word,
)
from parity.migration.translate.blocks import each, first_of
from parity.migration.translate.expressions import (
    Translator,
    rule,
)
from parity.migration.translate.literals import is_labelled
from parity.migration.translate.rules.conversions import FACTOR_CODES
from parity.migration.translate.rules.summaries import SUMMARIES

_CONVERSIONS = (Symbol("as.numeric"), Symbol("as.double"), Symbol("unclass"))


@rule("do.call")
def _do_call(py: Translator, what: Expression, args: Expression) -> str:
    if isinstance(args, Call) and args.function == "list":
        return py.code(Call(word(what), args.arguments, args.names))
    code, value = py.both(args)
    items = list(value.values()) if isinstance(value, dict) else value
    if word(what) == "cbind" and isinstance(items[0], pd.DataFrame):
        return f"pd.concat({each(py, args)}, axis=1)"
    if word(what) == "rbind" and isinstance(items[0], pd.DataFrame):
        return f"pd.concat({each(py, args)}, ignore_index=True)"
    return {"rbind": f"pd.concat({code}, axis=1).T", "cbind": f"pd.concat({code}, axis=1)"}[
        word(what)
    ]


def applied(
    py: Translator, function: Expression, first: Any, hint: str, extra: Call | None = None
) -> tuple[str, str]:
    """A parameter, and the code that applies `function` to it. `first` is its first value."""
    more, names = (extra.arguments, extra.names) if extra else ((), ())
    if (
        isinstance(function, Call)
        and function.function in ("list", "funs")
        and function.names == ("",)
    ):
        (only,) = function.arguments
        function = only if function.function == "list" or isinstance(only, Symbol) else function
    match function:
        case Call("~" | "funs", (body,)) if isinstance(body, Call):
            local, inside = py.binding(hint, first)
            inside.variables.update(dict.fromkeys((".", ".x"), local))
            return local, inside.code(body)
        case Call("function", (*_, body), (hint, *_)):
            if not more and len(function.names) == 2:
                with suppress(*MISFITS):
                    local, inside = py.binding(hint, first)
                    return local, inside.code(body)
            py.top.functions[name := f"for_each_{hint}"] = function
        case _:
            name = word(function)
    local, inside = py.binding(f".{hint}", first)
    return local, inside.code(Call(name, (Symbol(f".{hint}"), *more), ("", *names)))


def on_columns(
    py: Translator, table: str, function: Expression, extra: Call | None = None, axis: int = 0
) -> str:
    frame = py.evaluate(table)
    first, hint = (frame.iloc[0], "row") if axis else (frame.iloc[:, 0], "column")
    local, body = applied(py, function, first, hint, extra)
    along = "axis=1, " if axis else ""
    for method in SUMMARIES.values():
        for option in ("", "skipna=False"):
            if tidy(body) == f"{local}.{method}({option})":
                return f"{table}.{method}({along}{option})"
    if function in _CONVERSIONS and (frame.dtypes == "category").any():
        coded = FACTOR_CODES.format(local)
        body = (
            f"{coded} if {local}.dtype == 'category' else pd.to_numeric({local}, errors='coerce')"
        )
    value = py.top.program.evaluate(body, {**py.values, local: first})
    if isinstance(value, pd.DataFrame) and value.shape[1] == 1:
        body += ".iloc[:, 0]"
    elif not np.isscalar(value) and np.ndim(value) != 1:
        raise Untranslatable
    direct = tidy(body).removesuffix(f"({local})")
    is_direct = re.fullmatch(r"_v\d+|np\.\w+", direct)
    return f"{table}.apply({direct if is_direct else f'lambda {local}: {body}'}, {along})"


@rule("apply")
def _apply(py: Translator, x: Expression, margin: Expression, fun: Expression, dots: Call) -> str:
    """R makes a column of what each row gives."""
    axis = {1: 1, 2: 0}[py.constant(margin)]
    code = on_columns(py, py.frame(x)[0], fun, dots, axis)
    return f"{code}.T" if axis and np.ndim(py.evaluate(code)) == 2 else code


@rule("lapply", "sapply", "vapply", "map", "map_dbl", "map_lgl", "map_df", "map_dfc")
def _for_each(
    py: Translator, function: str, x: Expression, fun: Expression, dots: Call, fun_value: Any = NULL
) -> str:
    if function == "vapply" and fun_value == NULL:
        dots = Call("...", dots.arguments[1:], dots.names[1:])
    code, value = py.both(x)
    if isinstance(value, pd.DataFrame):
        with suppress(*MISFITS):
            return on_columns(py, code, fun, dots)
    items = each(py, x)
    first = first_of(py.evaluate(items))
    local, body = applied(py, fun, first, "table" if np.ndim(first) == 2 else "item", dots)
    if isinstance(value, pd.DataFrame | dict) or (
        isinstance(value, pd.Series) and is_labelled(value) and function in ("lapply", "map")
    ):
        groups = re.fullmatch(r"\(dict\(iter\((.*)\)\)\)", code)
        pairs = groups[1] if groups else f"{code}.items()"
        made = f"{{_l_key: {body} for _l_key, {local} in {pairs}}}"
    elif function == "sapply" and isinstance(first, str):
        made = f"{{{local}: {body} for {local} in {items}}}"
    else:
        made = f"[{body} for {local} in {items}]"
    result = py.top.program.evaluate(body, {**py.values, local: first})
    if function in ("lapply", "map") or not (np.isscalar(result) or np.ndim(result) == 1):
        return made
    if np.isscalar(result):
        return f"pd.Series({made})"
    return f"pd.DataFrame({made}){'.T' if made[0] == '[' else ''}"


@rule("replicate")
def _replicate(py: Translator, n: Expression, expr: Expression) -> str:
    function = Call("function", (OMITTED, expr), ("turn", ""))
    return py.code(Call.of("sapply", Call.of("seq_len", n), function))


def _name_of(py: Translator, function: Expression, if_nameless: str) -> str:
    """A function that is written in place is declared under the name given."""
    if not isinstance(function, Call):
        return word(function)
    py.top.functions[if_nameless] = function
    return if_nameless


@rule("mapply", "Map")
def _in_step(py: Translator, function: str, fun: Expression, dots: Call) -> str:
    if any(dots.names):
        raise Untranslatable(function)
    lists = [each(py, one) for one in dots.arguments]
    local, inside = py.binding(".items", [first_of(py.evaluate(one)) for one in lists])
    name = _name_of(py, fun, "for_each_pair")
    body = inside.code(
        Call.of(
            name, *(Call.of("[[", Symbol(".items"), Constant(at + 1)) for at in range(len(lists)))
        )
    )
    made = f"[{body} for {local} in zip({', '.join(lists)}, strict=True)]"
    code, first = py.both(dots.arguments[0])
    if isinstance(first, pd.DataFrame | dict):
        made = f"dict(zip({code}, {made}, strict=True))"
    if function == "Map":
        return made
    return f"pd.{'Series' if np.isscalar(inside.evaluate(body)) else 'DataFrame'}({made})"


@rule("Reduce", "reduce")
def _reduce(
    py: Translator, function: str, first: Expression, second: Expression, dots: Call
) -> str:
    f, x = (first, second) if function == "Reduce" else (second, first)
    name = _name_of(py, f, "combine")
    if isinstance(x, Call) and x.function == "list":
        made = x.arguments[0]
        for one in x.arguments[1:]:
            made = Call(name, (made, one, *dots.arguments), ("", "", *dots.names))
        return py.code(made)
    return f"sum({each(py, x)})" if name == "+" else _do_call(py, f, x)


@rule("outer", "%o%")
def _outer(py: Translator, x: Expression, y: Expression, fun: Expression = Constant("*")) -> str:
    if fun == Constant("*"):
        return f"np.outer({py.code(x)}, {py.code(y)})"
    name = _name_of(py, fun, "for_each_pair")
    rows, columns = Call.of("length", x), Call.of("length", y)
    cells = Call.of(name, Call.of("rep", x, times=columns), Call.of("rep", y, each=rows))
    return py.code(Call.of("matrix", cells, rows))


@rule("pairs")
def _panels(py: Translator, dots: Call) -> str:
    """The calls that `pairs` makes to the script's own panel functions, in its order."""
    given, _ = dots.matched(
        ("x", "...", "data", "panel", "lower.panel", "upper.panel", "na.action")
    )
    table, row, column = Symbol("table"), Symbol("row"), Symbol("column")
    cells = [Call.of("[", table, OMITTED, at) for at in (column, row)]
    steps = []
    for side, sign in (("upper.panel", "<"), ("lower.panel", ">")):
        panel = given.get(side, given.get("panel", NULL))
        if isinstance(panel, Call) and panel.function == "function":
            py.top.functions[side], panel = panel, Symbol(side)
        if isinstance(panel, Symbol) and panel.name in py.top.functions:
            steps.append(Call.of("if", Call.of(sign, row, column), Call.of(panel.name, *cells)))
    if not (steps and py.top.calls):
        raise Untranslatable("pairs")
    match source := given["x"]:
        case Call("~", (terms,)):
            source = Call.of("select", given["data"], *terms_of(terms))
            source = Call.of("na.omit", source) if "na.action" in given else source
    each_column = Call.of("seq_len", Call.of("ncol", table))
    loops = Call.of(
        "for", column, each_column, Call.of("for", row, each_column, Call.of("{", *steps))
    )
    py.top.functions["each_panel"] = Call("function", (OMITTED, loops), ("table", ""))
    return py.code(Call.of("each_panel", source))
