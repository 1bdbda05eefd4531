"""Statements, loops and the script's own functions.

A block is run while it is translated, each loop for its first turn, so that every rule can see the
values of its arguments. A statement with no translation becomes a comment, and what it would have
set is unknown from there on.
"""

import textwrap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from parity.migration.emit.program import LOCAL, identifier, tidy
from parity.migration.trace.syntax import (
    ASSIGNMENTS,
    MISFITS,
    NULL,
    OMITTED,
    TRUE,
    Call,
    Constant,
    Expression,
    Symbol,
    Untranslatable,
    assigned,
    calls_to,
    carried,
    parts,
    variable_of,
    word,
)
from parity.migration.translate.deliveries import (
    DELIVERIES,
    is_delivery,
    is_housekeeping,
    with_boxes,
)
from parity.migration.translate.expressions import (
    RULES,
    Translator,
    is_literal,
    is_name,
    rule,
)
from parity.migration.translate.groups import groups_of
from parity.migration.translate.literals import literal
from parity.migration.translate.rules.operators import vector, with_gaps
from parity.migration.translate.rules.setting import in_place

Tail = Literal["", "return", "print"]
"""What becomes of a block's last value."""
CONTROL = ("for", "while", "repeat", "if", "switch", "{")
STREAM = ".Random.seed"
# Their answers hang on the script alone.
_SETTLED = ("missing", "is.matrix", "is.data.frame")
_MAX_DEPTH = 5


@dataclass(frozen=True)
class Block:
    py: Translator
    name: Callable[[str], str]
    """The Python variable for one that the block sets."""
    changed: frozenset[str]
    """The variables of which it sets a part, and so needs its own copy."""

    @classmethod
    def lines(cls, py: Translator, name: Callable[[str], str], body: Expression, tail: Tail) -> str:
        targets = (one.arguments[0] for one in calls_to(body, *ASSIGNMENTS))
        indexed = [one for one in targets if isinstance(one, Call) and one.function in ("[", "[[")]
        block = cls(py, name, frozenset(map(variable_of, indexed)))
        lines = []
        for variable in sorted(carried(body, set()).intersection(assigned(body))):
            if py.nested and (variable in block.changed or not block._owns(variable)):
                with suppress(*MISFITS):
                    lines += block._set(variable, py.code(Symbol(variable)))
        return "\n".join([*lines, *block._statement(body, tail)])

    def _owns(self, variable: str) -> bool:
        return self.py.variables.get(variable) == self.name(variable)

    def _run(self, code: str, *variables: str) -> list[str]:
        values = self.py.top.program.run(code, self.py.values).values
        self.py.values.update({one: values[one] for one in variables if one in values})
        return [code]

    def _guarded(self, statement: Expression, tail: Tail = "") -> list[str]:
        try:
            return self._statement(statement, tail)
        except MISFITS as problem:
            is_last = tail == "return" and not _leaves(statement, "break", "next")
            if not isinstance(statement, Call) or (_leaves(statement) and not is_last):
                if is_last:
                    return []
                raise
            calls = self._calls_in(statement)
            self.py.variables.update(dict.fromkeys(assigned(statement)))
            return [self.py.top.omit(statement, problem), *calls]

    def _calls_in(self, part: Expression) -> list[str]:
        """The statistical calls of a statement that is left out are still made."""
        if not isinstance(part, Call) or part.function in ("function", *CONTROL):
            return []
        top = self.py.top
        if self.py.nested and (top.mirrored(part.function) or part.function in top.functions):
            with suppress(*MISFITS):
                return self._run(tidy(self.py.code(part)))
        return [line for one in part.arguments for line in self._calls_in(one)]

    def _statement(self, statement: Expression, tail: Tail) -> list[str]:
        py = self.py
        match statement:
            case Call("{", steps):
                steps = tuple(map(with_boxes, steps, [*steps[1:], NULL]))
                lines = [line for one in steps[:-1] for line in self._guarded(one)]
                return lines + (self._guarded(steps[-1], tail) if steps else [])
            case Call("set.seed", (seed,)):
                return self._set(STREAM, f"parity.RandomStream({py.whole(seed)})")
            case Call() if is_housekeeping(statement):
                return []
            case Call("<-" | "=", (target, value)):
                lines = self._assignment(target, value)
                return lines + (
                    self._statement(value if isinstance(target, Call) else target, tail)
                    if tail == "return"
                    else []
                )
            case Call("if", (condition, *branches)):
                return self._if(condition, branches, tail)
            case Call("repeat", (body,)):
                return self._loop(Call.of("while", TRUE, body))
            case Call("switch"):
                return self._statement(as_branches(statement), tail)
            case Call("assign", (Constant(str(name)), value)):
                return self._statement(Call.of("<-", Symbol(name), value), tail)
            case Call("for" | "while"):
                return self._loop(statement)
            case Call("break" | "next" as function):
                return ["break" if function == "break" else "continue"]
            case Call("return", values):
                return [tidy(f"return {''.join(map(py.code, values))}")]
            case Call("stop", words):
                return [tidy(f"raise ValueError({py.code(Call.of('paste0', *words))})")]
            case Call("try" | "tryCatch" | "suppressWarnings" | "suppressMessages", (inner, *_)):
                return self._statement(inner, tail)
            case Call("(" | "invisible", (inner,)):
                return self._statement(inner, tail if tail == "return" else "")
            case Call(function, (Call("<-" | "=", (Symbol() as name, value)), *more), names):
                rest = Call(function, (name, *more), names)
                return self._assignment(name, value) + self._statement(rest, tail)
            case Call(function) if is_delivery(statement) and function not in py.top.functions:
                return self._run(tidy(DELIVERIES[function](py, statement)))
        code = py.code(statement)
        if tail == "return":
            return [tidy(f"return {code}")]
        if tail == "print":
            return [tidy(f"print({code})")]
        return [] if is_name(code) or is_literal(code) else self._run(tidy(code))

    def _assignment(self, target: Expression, value: Expression) -> list[str]:
        py, variable = self.py, variable_of(target)
        if variable in py.top.banned:
            raise Untranslatable
        match target, value:
            case Symbol(), Call("function") as definition:
                py.top.functions[variable] = definition
                return []
            case _, Call("<-" | "=", (first, shared)):
                again = first if isinstance(first, Symbol) else shared
                return self._assignment(first, shared) + self._assignment(target, again)
            case Symbol(), _:
                py.top.groups[variable] = groups_of(py, value)
                return self._set(variable, with_gaps(py, value))
        if not py.nested and isinstance(target, Call) and value != NULL:
            py.code(value)  # Its calls get their statements while the variable is as it was.
        is_part = isinstance(target, Call) and target.function in ("[", "[[")
        if not (is_part and py.nested and self._owns(variable)):
            try:
                return self._set(variable, py.code(setter(target, value)), fresh=is_part)
            except MISFITS:
                if not is_part or py.nested:
                    raise
        assert isinstance(target, Call)
        if not isinstance(target.arguments[0], Symbol):
            return self._in_column(variable, target, value)
        lines = [] if self._owns(variable) else self._set(variable, py.code(Symbol(variable)))
        try:
            steps = "\n".join(map(tidy, in_place(py, self.name(variable), target, value)))
            return lines + self._run(steps, self.name(variable))
        except MISFITS:
            return self._set(variable, py.code(setter(target, value)), fresh=True)

    def _in_column(self, variable: str, target: Call, value: Expression) -> list[str]:
        """`x$name[rows] <- value` is `x[rows, "name"] <- value`."""
        match target.arguments:
            case (Call("$" | "[[") as part, _) if not isinstance(self.py.both(part)[1], pd.Series):
                pass
            case (Call("$", (table, name)), rows):
                return self._assignment(Call.of("[", table, rows, Constant(word(name))), value)
            case (Call("[[", (table, column)) | Call("[", (table, Symbol(""), column)), rows):
                return self._assignment(Call.of("[", table, rows, column), value)
        return self._set(variable, self.py.code(setter(target, value)), fresh=True)

    def _set(self, variable: str, code: str, fresh: bool = False) -> list[str]:
        py, name = self.py, self.name(variable)
        value = py.evaluate(code)
        if variable in self.changed and not fresh:
            code = _changeable(code, value)
        elif tidy(code) in (py.variables.get(one) for one in self.changed):
            code += ".copy()"
        elif value is None and is_literal(code):
            code = "[]"
        lines = [] if tidy(code) == name else self._run(tidy(f"{name} = {code}"), name)
        py.variables[variable] = name
        return lines

    def _fork(self) -> "Block":
        py = replace(self.py, variables=dict(self.py.variables), values=dict(self.py.values))
        return replace(self, py=py)

    def _if(self, condition: Expression, branches: list[Expression], tail: Tail) -> list[str]:
        test, holds = self.py.both(condition)
        if calls_to(condition, *_SETTLED) and is_literal(test):
            taken = branches[:1] if holds else branches[1:]
            return [line for one in taken for line in self._guarded(one, tail)]
        forks = [self._fork(), self._fork()]
        bodies = [fork._guarded(one, tail) for fork, one in zip(forks, branches, strict=False)]
        for fork in forks[::-1] if holds else forks:
            self.py.variables.update(fork.py.variables)
            self.py.values.update(fork.py.values)
        lost = [name for fork in forks for name, code in fork.py.variables.items() if code is None]
        self.py.variables.update(dict.fromkeys(lost))
        if not any(map(_has_code, bodies)):
            return [line for body in bodies for line in body]
        lines = [f"if {tidy(test)}:", _indented(bodies[0])]
        if len(bodies) == 2 and bodies[1]:
            is_chain = isinstance(branches[1], Call) and bodies[1][0].startswith("if ")
            is_chain = is_chain and getattr(branches[1], "function", "") == "if"
            lines += (
                [f"el{bodies[1][0]}", *bodies[1][1:]]
                if is_chain
                else ["else:", _indented(bodies[1])]
            )
        return lines

    def _loop(self, loop: Call) -> list[str]:
        inside = self._fork()
        if loop.function == "for":
            variable, sequence = word(loop.arguments[0]), loop.arguments[1]
            items = each(self.py, sequence)
            head = f"for {self.name(variable)} in {tidy(items)}:"
            inside.py.variables[variable] = self.name(variable)
            inside.py.values[self.name(variable)] = first_of(self.py.evaluate(items))
        else:
            head = f"while {tidy(self.py.code(loop.arguments[0]))}:"
        body = inside._guarded(loop.arguments[-1])
        lost = [name for name, code in inside.py.variables.items() if code is None]
        if any(self.py.variables.get(name) for name in lost):
            # From the second turn on, they are unknown at the start of the body too.
            self.py.variables.update(dict.fromkeys(lost))
            return self._loop(loop)
        if not _has_code(body):
            raise Untranslatable
        code = f"{head}\n{_indented(body)}"
        self.py.variables.update(inside.py.variables)
        if calls_to(loop, "return") or self.py.top.step.code is loop:
            self.py.values.update(inside.py.values)
            return [code]
        return self._run(code, *inside.py.values)


def first_of(items: Any) -> Any:
    for item in items:
        return item
    raise Untranslatable


def as_branches(switch: Call) -> Expression:
    """A choice without a value shares the next one's."""
    subject, *values = switch.arguments
    chain: list[Expression] = []
    value: Expression = NULL
    for name, own in reversed(list(zip(switch.names[1:], values, strict=True))):
        value = value if own == OMITTED else own
        if not name and chain:
            raise Untranslatable("switch")
        test = Call.of("==", subject, Constant(name))
        chain = [Call.of("if", test, value, *chain) if name else value]
    return chain[0]


def setter(target: Expression, value: Expression) -> Expression:
    """`names(x)[2] <- v` gives x the value of `names<-`(x, `[<-`(names(x), 2, v))."""
    if not isinstance(target, Call):
        return value
    arguments, names = (*target.arguments, value), (*target.names, "value")
    return setter(target.arguments[0], Call(f"{target.function}<-", arguments, names))


def _changeable(code: str, value: Any) -> str:
    """R's vectors grow when they are set past their end, as a Series does."""
    if value is None or (isinstance(value, list) and not value):
        return "pd.Series(dtype=float)"
    if isinstance(value, np.ndarray) and value.ndim == 2:
        return f"pd.DataFrame({code}, copy=True)"
    if (
        np.isscalar(value)
        or isinstance(value, range)
        or (isinstance(value, list) and np.isscalar(value[0]))
    ):
        kind = ", dtype=float" if np.asarray(value).dtype.kind in "iu" else ""
        return f"pd.Series({f'[{code}]' if np.isscalar(value) else code}{kind})"
    return (
        f"{code}.copy()"
        if is_name(code) or (isinstance(value, np.ndarray) and not code.startswith("(np."))
        else code
    )


def _leaves(statement: Expression, *ways: str) -> bool:
    """Whether it can jump out of the block that it is in."""
    if not isinstance(statement, Call) or statement.function == "function":
        return False
    ways = ways or ("return", "break", "next")
    if statement.function in ("for", "while", "repeat"):
        ways = tuple({"return"}.intersection(ways)) or ("",)
    return statement.function in ways or any(_leaves(one, *ways) for one in statement.arguments)


def _has_code(lines: list[str]) -> bool:
    return any(not line.startswith("#") for line in lines)


def _indented(lines: list[str]) -> str:
    return textwrap.indent("\n".join(lines if _has_code(lines) else [*lines, "pass"]), "    ")


def each(py: Translator, sequence: Expression) -> str:
    """What R goes through: the values of a list, or the columns of a table."""
    code, value = py.both(sequence)
    if isinstance(value, pd.DataFrame):
        return f"dict({code}).values()"
    return f"{code}.values()" if isinstance(value, dict) else vector(py, sequence)


@rule("if")
def _conditional(py: Translator, test: Expression, yes: Expression, no: Expression = NULL) -> str:
    inside = replace(py, nested=True)
    return f"{inside.code(yes)} if {py.code(test)} else {inside.code(no)}"


@rule("switch")
def _switch(py: Translator, dots: Call) -> str:
    return py.code(as_branches(dots))


@rule("missing")
def _missing(py: Translator, x: Expression) -> str:
    return str(py.variables[word(x)] is None)


@rule("match.arg")
def _choice(py: Translator, arg: Expression) -> str:
    return py.code(arg if np.isscalar(py.both(arg)[1]) else Call.of("[", arg, Constant(1)))


@rule("get")
def _by_name(py: Translator, x: Expression) -> str:
    """Any other name than those that the statement can come to stops the port."""
    code, name = py.both(x)
    if is_literal(code):
        return py.code(Symbol(name))
    names = [one.value for one in parts(py.top.step.code) if isinstance(one, Constant)]
    known = [one for one in names if isinstance(one, str) and one in py.top.variables]
    if not set(known).isdisjoint(py.top.step.sets):
        raise Untranslatable("get")
    return f"{{{', '.join(f'{literal(one)}: {py.code(Symbol(one))}' for one in known)}}}[{code}]"


@rule("{")
def _braced(py: Translator, only: Expression) -> str:
    return py.code(only)


@rule("return")
def _returned(py: Translator, value: Expression) -> str:
    return py.code(value)


def _own_function(py: Translator, call: Call) -> str:
    """The function is translated for this call's arguments. Another call may well share it."""
    definition = py.top.functions[call.function]
    *formals, _ = definition.names
    given, extra = call.matched(formals)
    if py.top.depth >= _MAX_DEPTH:
        raise Untranslatable
    visible = {k: v for k, v in py.variables.items() if v is None or not v.startswith(LOCAL)}
    shared = {k: v for k, v in py.values.items() if not k.startswith(LOCAL)}
    inside = Translator(py.top, visible | dict.fromkeys(formals), shared, nested=True)
    passed: dict[str, str] = {}
    signature: dict[str, str] = {}
    dots = {name or f"extra_{at}": one for at, (name, one) in enumerate(extra.pairs, 1)}
    inside = replace(inside, dots=Call("...", tuple(map(Symbol, dots)), extra.names))
    computed = []
    for formal, default in [*definition.pairs[:-1], *((name, OMITTED) for name in dots)]:
        local, argument = _local(formal), given.get(formal, dots.get(formal, OMITTED))
        with suppress(*MISFITS):
            fixed = py.code(default) if _is_constant(default) else None
            if argument != OMITTED:
                passed[local] = py.code(argument)
            elif fixed is None:
                computed += [Call.of("<-", Symbol(formal), default)] if default != OMITTED else []
                continue
            inside.values[local] = py.evaluate(passed.get(local) or fixed or "")
            inside.variables[formal] = local
            signature[local] = f"={tidy(fixed)}" if fixed else ""
    body = definition.arguments[-1]
    steps = body.arguments if isinstance(body, Call) and body.function == "{" else (body,)
    py.top.depth += 1
    try:
        lines = Block.lines(inside, _local, Call.of("{", *computed, *steps), "return")
    finally:
        py.top.depth -= 1
    if not _has_code(lines.split("\n")) or not lines:
        raise Untranslatable(call.function)
    ordered = sorted(signature, key=lambda local: bool(signature[local]))
    head = ", ".join(local + signature[local] for local in ordered)
    token = py.top.define(call.function, f"({head}):\n{textwrap.indent(lines, '    ')}")
    arguments = [
        f"{one}={passed[one]}" if signature[one] else passed[one]
        for one in ordered
        if one in passed
    ]
    return f"{token}({', '.join(arguments)})"


RULES[".own"] = _own_function


def _local(variable: str) -> str:
    return LOCAL + identifier("rng" if variable == STREAM else variable)


def _is_constant(default: Expression) -> bool:
    return isinstance(default, Constant) or default in (Symbol("T"), Symbol("F"))
