"""Arithmetic and conditions, value by value."""

import ast
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.migration.emit.program import tidy
from parity.migration.trace.syntax import (
    TRUE,
    Call,
    Constant,
    Expression,
    Symbol,
    Untranslatable,
    calls_to,
    word,
)
from parity.migration.translate.expressions import Translator, rule
from parity.migration.translate.literals import is_labelled

# Python's sign, and pandas' methods for the table on the left and on the right.
_OPERATORS = {
    "+": ("+", "add", "radd"),
    "-": ("-", "sub", "rsub"),
    "*": ("*", "mul", "mul"),
    "/": ("/", "div", "rdiv"),
    "^": ("**", "pow", "rpow"),
    "%%": ("%", "mod", "rmod"),
    "<": ("<", "lt", "gt"),
    ">": (">", "gt", "lt"),
    "==": ("==", "eq", "eq"),
    "<=": ("<=", "le", "ge"),
    ">=": (">=", "ge", "le"),
    "!=": ("!=", "ne", "ne"),
    "%/%": ("//", "floordiv", "rfloordiv"),
    "&": ("&", "", ""),
    "|": ("|", "", ""),
    "&&": ("and", "", ""),
    "||": ("or", "", ""),
}
_OPPOSITES = {
    "<": ">=",
    ">": "<=",
    "<=": ">",
    ">=": "<",
    "==": "!=",
    "!=": "==",
    "&": "|",
    "|": "&",
}
_QUANTIFIERS = {"any": "all", "all": "any", "if_any": "if_all", "if_all": "if_any"}
_SEARCHES = ("startsWith", "endsWith", "str_detect")
_ELEMENTWISE = {
    **{name: f"np.{name}({{}})" for name in ("sqrt", "exp", "log10", "log2", "log1p", "sign")},
    **{name: f"np.{name}({{}})" for name in ("floor", "trunc", "sin", "cos", "tan", "tanh")},
    "abs": "abs({})",
    "acos": "np.arccos({})",
    "atan": "np.arctan({})",
    "expm1": "np.expm1({})",
    "isTRUE": "bool({})",
    "ceiling": "np.ceil({})",
    "asin": "np.arcsin({})",
    "atanh": "np.arctanh({})",
    "is.finite": "np.isfinite({})",
    "is.infinite": "np.isinf({})",
}


def unaligned(code: str, value: Any, labels: "pd.Index[Any]") -> str:
    """R pairs values by position, and pandas by label."""
    is_pandas = isinstance(value, pd.Series | pd.DataFrame)
    return f"{code}.to_numpy()" if is_pandas and not value.index.equals(labels) else code


@rule(*_OPERATORS)
def _operator(py: Translator, function: str, e1: Expression, e2: Expression | None = None) -> str:
    if e2 is None:
        return function + py.array(e1)[0]
    (left, a), (right, b) = py.array(e1), py.array(e2)
    sign, method, reflected = _OPERATORS[function]
    if function in ("+", "-", "*", "/"):
        left, right = as_counts(py, e1) or left, as_counts(py, e2) or right
    if function == "==" and b is True and np.asarray(a).dtype.kind == "b":
        return left
    if function == "==" and b is False and np.asarray(a).dtype.kind == "b":
        return _not(py, e1)
    if function in "+-" and np.ndim(a) and np.asarray(py.evaluate(left)).dtype.kind == "b":
        left += ".astype(int)"
    if np.shape(a) == (1, 1) and np.size(b) > 1:
        left, a = f"np.asarray({left}).item()", 0
    if np.shape(b) == (1, 1) and np.size(a) > 1:
        right, b = f"np.asarray({right}).item()", 0
    if (np.ndim(a), np.ndim(b)) == (2, 1):
        return _along(py.frame(e1), method, (right, b), 0)
    if (np.ndim(a), np.ndim(b)) == (1, 2):
        return _along(py.frame(e2), reflected, (left, a), 0)
    if all(isinstance(one, pd.Series | pd.DataFrame) for one in (a, b)) and not all(
        map(pd.Index.equals, a.axes, b.axes)
    ):
        if is_labelled(b) and not (is_labelled(a) or is_labelled(a.T)):
            left += ".to_numpy()"
        else:
            right += ".to_numpy()"
    # In pandas a missing value differs from everything. In R it is not known to.
    sides = ((left, a), (right, b)) if function == "!=" else ()
    known = "".join(
        f" & pd.notna({code})" if code.endswith("numpy()") else f" & {code}.notna()"
        for code, one in sides
        if isinstance(one, pd.Series | pd.DataFrame)
    )
    return f"({left} {sign} {right}){known}"


def _opposite(x: Expression) -> Expression | None:
    """What holds just where R finds `x` false, for a condition that has comparisons within it."""
    if not calls_to(x, "between", *(_OPPOSITES.keys() - {"&", "|"})):
        return None
    match x:
        case Call("between", (value, low, high)):
            return Call.of("|", Call.of("<", value, low), Call.of(">", value, high))
        case Call("any" | "all" as name, (test,)):
            return Call.of(_QUANTIFIERS[name], Call.of("!", test))
        case Call("if_any" | "if_all" as name, (columns, Call("~" | "function") as test)):
            turned = (*test.arguments[:-1], Call.of("!", test.arguments[-1]))
            return Call.of(_QUANTIFIERS[name], columns, replace(test, arguments=turned))
        case Call("apply", (tests, margin, Symbol("any" | "all" as name))):
            return Call.of("apply", Call.of("!", tests), margin, Symbol(_QUANTIFIERS[name]))
        case Call("apply", (table, margin, Call("function", (*formals, body)) as test)):
            if turned_body := _opposite(body):
                function = replace(test, arguments=(*formals, turned_body))
                return Call.of("apply", table, margin, function)
        case Call("{", (only,)):
            return _opposite(only)
    return None


def _compared_table(py: Translator, variable: Symbol) -> str:
    """Code for `x`, if the variable was set to a whole table's `x > number`."""
    code, value = py.both(variable)
    owner = py.top.program.owners.get(tidy(code))
    if owner and isinstance(value, pd.DataFrame):
        match ast.parse(owner.code).body:
            case [ast.Assign(value=ast.Compare(left, _, [ast.Constant() | ast.UnaryOp()]))]:
                return f"({ast.unparse(left)})"
    return ""


def _searched(py: Translator, x: Expression) -> str:
    """The column that `x` searches, if R's answer is missing where it is. That of grepl is not."""
    if isinstance(x, Call) and x.function in _SEARCHES:
        code, value = py.both(x.arguments[0])
        return code if isinstance(value, pd.Series) else ""
    return ""


def undecided(py: Translator, x: Expression) -> str:
    """The method that makes a result missing where R cannot decide the condition `x`, if any."""
    match x:
        case Call("(" | "!", (inner,)):
            return undecided(py, inner)
        case Call(function, (left, right)) if function in _OPPOSITES:
            if not isinstance(py.both(x)[1], pd.Series | pd.DataFrame):
                return ""
            if function not in "&|" and np.ndim(py.both(right)[1]) == 0:
                return f".mask({py.code(left)}.isna())"
            return f".where({py.code(x)} | ({_not(py, x)}))"
        case Call() if text := _searched(py, x):
            return f".mask({text}.isna())"
        case Symbol() if table := _compared_table(py, x):
            return f".mask({table}.isna())"
        case Call() if _opposite(x) and isinstance(py.both(x)[1], pd.Series):
            return f".where({py.code(x)} | ({_not(py, x)}))"
    return ""


def _may_be_missing(py: Translator, x: Expression) -> bool:
    """Not a count of missing values, nor the groups that a call has found."""
    code, value = py.both(x)
    if not isinstance(value, pd.Series):
        return False
    match x:
        case Call("rowSums" | "rowMeans" | "colSums" | "colMeans", (Call("is.na"),)):
            return False
    kinds = {one.kind for one in py.top.program.used_by(code)}
    return not (kinds == {"call"} and value.dtype.kind == "i")


@rule(".with_gaps")
def with_gaps(py: Translator, x: Expression) -> str:
    """Code for `x`. If that is a condition, it is missing wherever R cannot decide it."""
    return _three_valued(py, x) or py.code(x)


def _three_valued(py: Translator, x: Expression) -> str:
    """Empty where true and false are enough."""
    match x:
        case Call("(", (inner,)):
            return _three_valued(py, inner)
        case Call("!", (inner,)) if code := _three_valued(py, inner):
            return f"(~{code})"
        case Call("&" | "|" as sign, sides) if any(_three_valued(py, one) for one in sides):
            return f"({f' {sign} '.join(with_gaps(py, one) for one in sides)})"
        case Call(sign, (left, right)) if sign in _OPPOSITES and sign not in "&|":
            columns = [py.code(one) for one in (left, right) if _may_be_missing(py, one)]
            if not columns or np.ndim(py.both(x)[1]) != 1:
                return ""
            if np.isscalar(py.both(right)[1]) and py.both(left)[1].dtype != "category":
                return f"({columns[0]}.convert_dtypes() {sign} {py.code(right)})"
            gaps = " | ".join(f"{one}.isna().to_numpy()" for one in columns)
            return f"{py.code(x)}.astype('boolean').mask({gaps})"
        case Call() if text := _searched(py, x):
            return f"{py.code(x)}.astype('boolean').mask({text}.isna())"
        case Call() if (other := _opposite(x)) and isinstance(py.both(x)[1], pd.Series):
            form = "{0}.astype('boolean').where({0} | {1})"
            return py.using(py.code(x), lambda _, true: form.format(true, py.code(other)))
    return ""


def as_counts(py: Translator, x: Expression) -> str:
    """A condition as ones, zeros and missing values. Empty for anything else."""
    match x:
        case Call("sapply" | "apply", (*given, Call("function", (*formals, Call() as test)) as f)):
            if test.function in _OPPOSITES and isinstance(py.both(x)[1], pd.DataFrame):
                function = replace(f, arguments=(*formals, Call.of("as.numeric", test)))
                return py.code(replace(x, arguments=(*given, function)))
    return (gaps := undecided(py, x)) and f"{py.code(x)}.astype(int){gaps}"


def _along(table: tuple[str, pd.DataFrame], method: str, vector: tuple[str, Any], axis: int) -> str:
    values = unaligned(*vector, table[1].axes[axis])
    if len(vector[1]) != table[1].shape[axis]:
        # R goes round the vector again and again, down the columns or along the rows.
        shape, turn = (".shape", "") if axis else (".shape[::-1]", ".T")
        return f"{table[0]}.{method}(np.resize({vector[0]}, {table[0]}{shape}){turn})"
    return f"{table[0]}.{method}({values}, axis={axis})"


@rule("sweep")
def _sweep(
    py: Translator,
    x: Expression,
    margin: Expression,
    stats: Expression,
    fun: Expression = Constant("-"),
    check_margin: Expression = TRUE,
) -> str:
    method = _OPERATORS[word(fun)][1]
    return _along(py.frame(x), method, py.array(stats), py.constant(margin) - 1)


@rule("!")
def _not(py: Translator, x: Expression) -> str:
    """The opposite comparison, where there is one: a missing value then meets neither."""
    match x:
        case Call("(", (inner,)):
            return _not(py, inner)
        case Call("&" | "|" as function, sides):
            return py.code(Call.of(_OPPOSITES[function], *(Call.of("!", one) for one in sides)))
        case Call(function, sides) if function in _OPPOSITES:
            return py.code(Call.of(_OPPOSITES[function], *sides))
        case Call("is.na", (inner,)) if np.ndim(py.both(inner)[1]):
            return f"{py.pandas(inner)[0]}.notna()"
        case Call() if text := _searched(py, x):
            return f"{py.code(x)}.eq(False) & {text}.notna()"
        case Call() if other := _opposite(x):
            return py.code(other)
    code, value = py.array(x)
    return f"~{code}" if np.ndim(value) else f"not {code}"


@rule("is.na", "is.nan")
def _is_na(py: Translator, x: Expression) -> str:
    code, value = py.both(x)
    return f"{py.pandas(x)[0]}.isna()" if np.ndim(value) else f"pd.isna({code})"


@rule("complete.cases")
def _complete(py: Translator, dots: Call) -> str:
    parts = map(py.pandas, dots.arguments)
    return " & ".join(
        f"{code}.notna(){'.all(axis=1)' if np.ndim(one) == 2 else ''}" for code, one in parts
    )


@rule("%in%")
def _among(py: Translator, x: Expression, table: Expression) -> str:
    (code, value), choices = py.both(x), vector(py, table)
    if np.ndim(value) == 0:
        return f"{code} in list({choices})"
    return f"{code if isinstance(value, pd.Index) else py.pandas(x)[0]}.isin({choices})"


def vector(py: Translator, x: Expression) -> str:
    """In R a single value is a vector too."""
    code, value = py.both(x)
    return f"[{code}]" if np.isscalar(value) else code


@rule("ifelse", "if_else")
def _ifelse(py: Translator, test: Expression, yes: Expression, no: Expression) -> str:
    """A comparison with a missing value gives neither answer."""
    (condition, value), first, second = py.array(test), py.code(yes), py.code(no)
    if np.ndim(value) == 0:
        return f"{first} if {condition} else {second}"
    match test:
        case Call("is.na", (subject,)) if py.code(subject) == second and hasattr(
            py.evaluate(second), "fillna"
        ):
            return f"{second}.fillna({first})"
        case Call("<" | ">" | "<=" | ">=" | "==" | "!=", (subject, other)):
            is_own = second == py.code(subject) and np.ndim(py.both(other)[1]) == 0
            if (
                is_own
                and getattr(py.evaluate(second), "axes", None)
                and np.ndim(py.evaluate(second)) == value.ndim
            ):
                return f"{second}.mask({condition}{'' if first == '(np.nan)' else f', {first}'})"
    if isinstance(value, pd.Series) and (gaps := undecided(py, test)):
        owner = gaps.removeprefix(".mask(").removesuffix(".isna())")
        index = f"{condition if owner == gaps else owner}.index"
        return f"pd.Series(np.where({condition}, {first}, {second}), {index}){gaps}"
    if isinstance(value, pd.DataFrame) and (gaps := undecided(py, test)):
        cells = "np.where({0}, {1}, {2}), {0}.index, {0}.columns"
        made = py.using(condition, lambda _, c: f"pd.DataFrame({cells.format(c, first, second)})")
        return made + gaps
    return f"np.where({condition}, {first}, {second})"


@rule(*_ELEMENTWISE)
def _elementwise(py: Translator, function: str, x: Expression) -> str:
    return _ELEMENTWISE[function].format(py.array(x)[0])


@rule("log")
def _log(py: Translator, x: Expression, base: Expression | None = None) -> str:
    return f"np.log({py.array(x)[0]})" + (f" / np.log({py.code(base)})" if base else "")


@rule("round")
def _round(py: Translator, x: Expression, digits: Expression | None = None) -> str:
    code, value = py.array(x)
    places = py.code(digits) if digits else ""
    return f"{code}.round({places})" if np.ndim(value) else f"round({code}, {places})"


@rule("pmin", "pmax")
def _parallel(py: Translator, function: str, x: Expression, dots: Call) -> str:
    if any(dots.names):
        raise Untranslatable(function)
    code = py.array(x)[0]
    for other in dots.arguments:
        code = f"np.{function[1:]}imum({code}, {py.array(other)[0]})"
    return code


@rule("between")
def _between(py: Translator, x: Expression, left: Expression, right: Expression) -> str:
    return f"{py.pandas(x)[0]}.between({py.code(left)}, {py.code(right)})"


@rule("is.element")
def _is_element(py: Translator, el: Expression, table: Expression) -> str:
    return _among(py, el, table)
