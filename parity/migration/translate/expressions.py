"""R expressions as Python expressions. They are candidates: the port proves each statement.

The rules for R's functions are in the modules beside this one. A rule looks at the values of its
arguments to choose its code, and the code must mean the same for other values of that kind.
"""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from inspect import signature
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from parity.migration.emit.program import LOCAL, identifier, names_in, tidy
from parity.migration.trace.syntax import Call, Constant, Expression, Symbol, Untranslatable, parts
from parity.migration.translate.arguments import python_name
from parity.migration.translate.literals import literal

if TYPE_CHECKING:
    from parity.migration.translate.workspace import Workspace

_MAX_SPELT = 8
# With these, a blank column could choose the right rows today and the wrong ones tomorrow.
_TESTS = (
    "%in%",
    "grepl",
    "grep",
    "str_detect",
    "is.na",
    "duplicated",
    "!",
    "|",
    "order",
    "arrange",
)
Rule = Callable[["Translator", Call], str]
RULES: dict[str, Rule] = {}
_Function = TypeVar("_Function", bound=Callable[..., str])


def rule(*functions: str, into: dict[str, Rule] = RULES) -> Callable[[_Function], _Function]:
    """Declares the translation of R's `functions`.

    Its parameters are R's, by the naming rule, and are matched as R matches them. `dots` gets the
    arguments of `...` and `function` the name that was called. With any other argument there is no
    translation, so none is passed over.
    """

    def register(translate: _Function) -> _Function:
        parameters = list(signature(translate).parameters)[1:]
        formals = ["..." if one == "dots" else one for one in parameters if one != "function"]

        def apply(py: "Translator", call: Call) -> str:
            spelt = tuple(
                n if python_name(n) not in formals else python_name(n) for n in call.names
            )
            given, dots = replace(call, names=spelt).matched(formals)
            if dots.arguments and "dots" not in parameters:
                raise Untranslatable(call.function)
            extra = {"dots": dots, "function": call.function}
            return translate(py, **given, **{k: v for k, v in extra.items() if k in parameters})

        into.update(dict.fromkeys(functions, apply))
        return translate

    return register


@dataclass(frozen=True)
class Translator:
    """A place in the script: the variables that can be seen from it, with their values."""

    top: "Workspace"
    variables: dict[str, str | None] = field(default_factory=dict)
    """Those that the statement itself has set. None for one that it could not."""
    values: dict[str, Any] = field(default_factory=dict)
    nested: bool = False
    """Whether the code may run more than once, or not at all."""
    table: str | None = None
    """The table among whose columns names are looked up first."""
    dots: Call | None = None

    def code(self, expression: Expression) -> str:
        """In parentheses, so that it can go anywhere."""
        match expression:
            case Constant(value):
                return f"({literal(value)})"
            case Symbol(name):
                return f"({self._variable(name)})"
        return f"({tidy(self.call(expression))})"

    def call(self, call: Call, rules: Mapping[str, Rule] = RULES) -> str:
        if Symbol("...") in call.arguments and self.dots:
            spread = [
                pair
                for name, one in call.pairs
                for pair in (self.dots.pairs if one == Symbol("...") else [(name, one)])
            ]
            names, arguments = tuple(name for name, _ in spread), tuple(one for _, one in spread)
            call = call if call in self.top.ported else Call(call.function, arguments, names)
        if self.top.blanks and call.function in _TESTS:
            words = (getattr(one, "name", getattr(one, "value", None)) for one in parts(call))
            if any(isinstance(one, str) and one in self.top.blanks for one in words):
                raise Untranslatable
        if call.function in self.top.functions:
            return RULES[".own"](self, call)
        if self.top.mirrored(call.function):
            return RULES[".mirrored"](self, call)
        if call.function not in rules:
            raise Untranslatable(call.function)
        return rules[call.function](self, call)

    def _variable(self, name: str) -> str:
        if self.is_column(name):
            return f"{self.table}[{literal(name)}]"
        if name not in self.variables:
            return self.top.variable(name)
        if (code := self.variables[name]) is None:
            raise Untranslatable
        return code

    def is_column(self, name: str) -> bool:
        return self.table is not None and name in self.evaluate(self.table).columns

    def evaluate(self, code: str) -> Any:
        local = any(name in self.values for name in names_in(code)) or self.nested
        return self.top.program.evaluate(code, self.values if local else None)

    def both(self, expression: Expression) -> tuple[str, Any]:
        return (code := self.code(expression)), self.evaluate(code)

    def constant(self, expression: Expression) -> Any:
        """The value of an expression that the script spells out."""
        code, value = self.both(expression)
        if not is_literal(code):
            raise Untranslatable
        return value

    def array(self, expression: Expression) -> tuple[str, Any]:
        """As something that has arithmetic."""
        code, value = self.both(expression)
        if isinstance(value, range) and code.startswith("(range("):
            code = f"(np.a{code[1:]}"
        elif isinstance(value, list | tuple | range):
            code = f"np.array({code})"
        return code, self.evaluate(code)

    def pandas(self, expression: Expression) -> tuple[str, Any]:
        """As a Series or a DataFrame."""
        code, value = self.both(expression)
        if not isinstance(value, pd.Series | pd.DataFrame):
            if not (np.isscalar(value) or isinstance(value, list) or np.ndim(value) > 0):
                raise Untranslatable
            code = f"pd.{'DataFrame' if np.ndim(value) == 2 else 'Series'}({code})"
        return code, self.evaluate(code)

    def frame(self, expression: Expression) -> tuple[str, pd.DataFrame]:
        code, value = self.pandas(expression)
        if not isinstance(value, pd.DataFrame):
            raise Untranslatable
        return code, value

    def first(self, expression: Expression) -> Expression:
        """Where R wants one number, it takes a vector's first."""
        is_vector = np.ndim(self.both(expression)[1]) > 0
        return Call.of("[", expression, Constant(1)) if is_vector else expression

    def whole(self, expression: Expression, shift: int = 0) -> str:
        """Whole numbers, plus `shift`: R counts from 1, and in doubles."""
        code, value = self.array(expression)
        if np.asarray(value).dtype.kind == "f":
            code = f"int({code})" if np.ndim(value) == 0 else f"{code}.astype(int)"
        match ast.parse(code, mode="eval").body:
            case ast.BinOp(left, ast.Add() | ast.Sub() as sign, ast.Constant(int(offset))):
                code = f"({ast.unparse(left)})"
                shift += offset if isinstance(sign, ast.Add) else -offset
        if is_literal(code) and not (np.size(value) > _MAX_SPELT and "range" in code):
            return literal(np.add(self.evaluate(code), shift).tolist())
        return f"({code} {'+' if shift > 0 else '-'} {abs(shift)})" if shift else code

    def among(self, table: str) -> "Translator":
        return replace(self, table=table)

    def binding(self, name: str, value: Any) -> tuple[str, "Translator"]:
        """The parameter of a lambda or a comprehension, and the place inside it."""
        local = LOCAL + identifier(name)
        while local in self.values:
            local += "_"
        variables, values = {**self.variables, name: local}, {**self.values, local: value}
        return local, replace(self, variables=variables, values=values, nested=True)

    def lazily(self, table: str, write: Callable[["Translator", str], str]) -> str:
        """What `write` gives for a table, as a lambda unless the table has a name."""
        if is_name(table):
            return write(self, table)
        local, inside = self.binding(".d", self.evaluate(table))
        code = write(inside, local)
        return f"lambda {local}: {code}" if local in names_in(code) else code

    def using(self, table: str, write: Callable[["Translator", str], str]) -> str:
        """For code that needs a table twice, without computing it twice."""
        if is_name(table):
            return write(self, table)
        local, inside = self.binding(".d", self.evaluate(table))
        code = write(inside, local)
        if names_in(code).count(local) == 1 and "lambda" not in code:
            return write(self, table)
        return f"{table}.pipe(lambda {local}: {code})"


def is_name(code: str) -> bool:
    tree = ast.parse(code, mode="eval").body
    while isinstance(tree, ast.Attribute):
        tree = tree.value
    return isinstance(tree, ast.Name)


def is_literal(code: str) -> bool:
    return set(names_in(code)) <= {"np", "range"}


def is_text(value: Any) -> bool:
    return pd.Series(value).dtype.kind not in "biufM"


def options(**given: str | None) -> str:
    """Keyword arguments to go after others, without those that are None."""
    return "".join(f", {name}={code}" for name, code in given.items() if code is not None)
