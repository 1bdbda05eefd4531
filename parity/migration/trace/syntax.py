"""A script's statements as syntax trees, and the values that R had."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import pandas as pd

from parity.evidence.migration import Place

ASSIGNMENTS = ("<-", "=")


class Untranslatable(Exception):
    """No Python was found for an expression or a value. May name the function that has none."""


# What a wrong guess about the type of a value raises, in the rules or in pandas.
MISFITS = (
    *(Untranslatable, ArithmeticError, AttributeError, LookupError, NameError, RuntimeError),
    *(SyntaxError, TypeError, ValueError, OSError, AssertionError, pd.errors.IndexingError),
    *(pd.errors.InvalidIndexError, pd.errors.DataError),
)


@dataclass(frozen=True)
class Constant:
    value: Any


@dataclass(frozen=True)
class Symbol:
    """An omitted index has no name."""

    name: str


@dataclass(frozen=True, eq=False)
class Call:
    """Pipes are calls too. A `function` has its defaults by name, and then its body."""

    function: str
    arguments: tuple["Expression", ...]
    names: tuple[str, ...]
    """One for each argument; empty where it goes by position."""
    text: str = ""

    @classmethod
    def of(cls, function: str, /, *arguments: "Expression", **named: "Expression") -> "Call":
        return cls(function, (*arguments, *named.values()), ("",) * len(arguments) + tuple(named))

    @property
    def pairs(self) -> list[tuple[str, "Expression"]]:
        return list(zip(self.names, self.arguments, strict=True))

    def matched(self, formals: Sequence[str]) -> tuple[dict[str, "Expression"], "Call"]:
        """The arguments as R matches them (by name, its start, position), and the rest."""
        leading = list(formals[: formals.index("...")] if "..." in formals else formals)
        found = {name: one for name, one in self.pairs if name in formals}
        rest = []
        for name, one in self.pairs:
            full = [f for f in leading if name and f not in found and f.startswith(name)]
            if name not in formals and len(full) == 1:
                found[full[0]] = one
            elif name not in formals:
                rest.append((name, one))
        free, left = [formal for formal in leading if formal not in found], []
        for name, one in rest:
            if name or not free:
                left.append((name, one))
            else:
                found[free.pop(0)] = one
        return found, Call("...", tuple(one for _, one in left), tuple(name for name, _ in left))


Expression: TypeAlias = Constant | Symbol | Call
OMITTED, NULL, TRUE, FALSE = Symbol(""), Constant(None), Constant(True), Constant(False)


@dataclass(frozen=True, eq=False)
class Node:
    """What R had as a variable, an argument or a result."""

    fetch: Callable[[], Any] | None
    """Asks R for the value. None if it was not kept."""
    kind: str = "data"
    """`data`, `dist`, `list`, `tree` (as a table), or the class of some other object."""
    place: Place | None = None
    text: str = ""
    items: Sequence["Node"] = ()
    """The elements of a list that holds models."""

    @classmethod
    def of(cls, value: Any, text: str = "") -> "Node":
        return cls(lambda: value, "list" if isinstance(value, dict | list) else "data", text=text)

    @property
    def has_data(self) -> bool:
        return self.fetch is not None and self.kind in ("data", "dist")

    @cached_property
    def value(self) -> Any:
        if self.fetch is None:
            raise Untranslatable
        return self.fetch()

    def field(self, name: str) -> "Node":
        """An element of a list."""
        return Node.of(self.value[name], f"{self.text}${name}")


@dataclass(frozen=True, eq=False)
class Step:
    """A statement of the script's top level, and what it did in R."""

    code: Expression
    text: str
    place: Place
    sets: Mapping[str, Node]
    removes: Sequence[str]
    datasets: Mapping[str, Node]
    """The data sets of R and its packages that it names."""
    value: Node | None
    """None if the statement failed."""
    visible: bool
    last: int
    """The highest id of a call or a file so far."""
    written: int
    """How many files had been written by its end."""
    random: Any
    """R's random state before it, if it drew."""
    seed: int | None
    """Set if nothing had been drawn since `set.seed(seed)`."""
    drew: Literal["", "seeded", "unseeded"] = ""


def parts(expression: Expression) -> Iterator[Expression]:
    """It and all that is inside it, outermost first."""
    yield expression
    if isinstance(expression, Call):
        for argument in expression.arguments:
            yield from parts(argument)


def calls_to(expression: Expression, *functions: str) -> list[Call]:
    return [one for one in parts(expression) if isinstance(one, Call) and one.function in functions]


def symbols(expression: Expression) -> list[str]:
    return [one.name for one in parts(expression) if isinstance(one, Symbol)]


def word(expression: Expression) -> str:
    """A name, bare or in quotes."""
    match expression:
        case Symbol(name) | Constant(str(name)):
            return name
    raise Untranslatable


def variable_of(target: Expression) -> str:
    """The `x` of `names(x)[2] <- ...`."""
    return variable_of(target.arguments[0]) if isinstance(target, Call) else word(target)


def terms_of(terms: Expression) -> Iterator[Expression]:
    """One side of a formula, as dplyr would select it. A dot adds nothing."""
    match terms:
        case Call("+" | "-" as sign, (left, right)):
            yield from terms_of(left)
            yield right if sign == "+" else Call.of("-", right)
        case _ if terms != Symbol("."):
            yield terms


def assigned(expression: Expression) -> list[str]:
    """The variables that it sets, outside any function."""
    if not isinstance(expression, Call) or expression.function == "function":
        return []
    sets = expression.function in (*ASSIGNMENTS, "<<-", "for")
    inner = [name for one in expression.arguments for name in assigned(one)]
    return list(dict.fromkeys([variable_of(expression.arguments[0]), *inner] if sets else inner))


def carried(expression: Expression, fresh: set[str]) -> set[str]:
    """The variables whose earlier value matters to it. `fresh` collects those that it has set."""
    match expression:
        case Symbol(name):
            return {name} - fresh
        case Call("<-" | "=" | "for", (Symbol(name), value, *body)):
            found = carried(value, fresh)
            fresh.add(name)
            return found.union(*(carried(one, fresh) for one in body))
        case Call("if", (condition, *branches)):
            found, after = carried(condition, fresh), [set(fresh), set(fresh)]
            found = found.union(*map(carried, branches, after))
            fresh |= after[0] & after[1]
            return found | (after[0] ^ after[1])
        case Call(_, arguments):
            return set().union(*(carried(one, fresh) for one in arguments))
    return set()
