"""The port as a list of statements, each of which is run as it is added.

Variables are tokens (`_v3`, or `_l_x` inside a function) until the whole port is known.
"""

import ast
import builtins
import copy
import dataclasses
import io
import keyword
import re
import time
import tokenize
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from types import CodeType
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy

import parity
from parity.evidence.migration import Place
from parity.migration.emit import helpers
from parity.migration.recorded import Results, watched
from parity.validation.diff.tolerances import TOLERANCES

FOLDERS = {"DATA": "data", "SAVED": "saved", "OUTPUT": "output"}
LOCAL = "_l_"
_NAMES = {
    "np": np,
    "pd": pd,
    "Path": Path,
    "re": re,
    "scipy": scipy,
    "replace": dataclasses.replace,
    **{name: getattr(helpers, name) for name in helpers.__all__},
}
# The three letters are those that linters refuse.
_RESERVED = {*_NAMES, *FOLDERS, *dir(builtins), "parity", "plt", "main", "l", "I", "O"}
# A result is within 1e-10 of R's on a scale of one. What is worked out from it, such as a small
# component or a difference, is judged on its own scale, where the same error is larger.
_AFTER_A_CALL = 1e-8
# CPU seconds for the trials of one statement, and for each mirrored call that it made in R.
_SECONDS, _SECONDS_A_CALL = 15.0, 1.0
# So many turns are always allowed, so that a statement that is out of time can get stand-ins.
_FREE_TURNS = 200


@dataclass(eq=False)
class Statement:
    code: str
    """One or more lines; none for a comment."""
    comments: list[str]
    place: Place | None = None
    kind: Literal["call", "derived", "function", "copied", "dataset", "saved"] = "derived"
    file: str | None = None
    source: str = ""
    """The R code that gave the file."""
    marked: bool = False
    """Whether it stands in for the script's code, so that it would not follow new data."""
    delivers: bool = False
    """Whether it prints, draws or writes."""
    tolerance: float = TOLERANCES["closed_form"]
    """That of the loosest step that led here."""
    reflected: bool = False
    """Whether it hangs on axes whose signs are not R's."""
    shuffled: bool = False
    """Whether it hangs on a `merge` whose rows with equal keys are not in R's order."""
    has_blanks: bool = False
    """Whether it hangs on a table in which a column was left blank."""
    writes: list[Path] = field(default_factory=list)
    """R's copies of the files that it writes."""
    uses: list["Statement"] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)
    defines: list[str] = field(default_factory=list)

    def lineage(self) -> list["Statement"]:
        """It and all that it hangs on."""
        found, seen = [self], {self}
        for statement in found:
            found += (new := [one for one in statement.uses if one not in seen])
            seen.update(new)
        return found

    @property
    def follows_data(self) -> bool:
        return not any(one.marked for one in self.lineage())


@dataclass(frozen=True)
class Trial:
    """Code that was run, and can now be added."""

    code: str
    values: dict[str, Any]
    results: Results
    printed: list[Any]


class Program:
    def __init__(self, folder: Path) -> None:
        """`folder` stands in for the output folder, and collects the files that the port reads."""
        self.folder = folder
        self.statements: list[Statement] = []
        self.values: dict[str, Any] = {}
        self.preferred_names: dict[str, str] = {}
        """The name that each token gets, if it is free."""
        self.owners: dict[str, Statement] = {}
        self.also_reads: dict[str, str] = {}
        """Files whose names the port works out, with the R code that read them."""
        self.allow_time()
        self._last_draw: dict[str, Statement] = {}
        self._evaluate = lru_cache(maxsize=16)(lambda code: self.evaluate(code, {"": None}))
        self._folders = {name: folder / path for name, path in FOLDERS.items()}
        for path in self._folders.values():
            path.mkdir(parents=True)

    def allow_time(self, calls: int = 0) -> None:
        """Once it is used up, any long loop raises TimeoutError."""
        self._deadline = time.process_time() + _SECONDS + _SECONDS_A_CALL * calls
        self.timed_out = False

    def _turn(self, turns: Iterator[int]) -> bool:
        if next(turns) > _FREE_TURNS and time.process_time() > self._deadline:
            self.timed_out = True
            raise TimeoutError
        return True

    def token(self, preferred: str) -> str:
        self.preferred_names[token := f"_v{len(self.preferred_names)}"] = preferred
        return token

    def evaluate(self, code: str, local: Mapping[str, Any] | None = None) -> Any:
        if not local:
            return self._evaluate(code)
        with warnings.catch_warnings(action="ignore"):
            return eval(_compiled(code, "eval"), self._namespace(code, local, parity))

    def run(self, code: str, local: Mapping[str, Any] | None = None) -> Trial:
        """Nothing is printed or drawn, and no variable of the program changes."""
        results: Results = defaultdict(list)
        printed: list[Any] = []
        own = {name: copy.copy(value) for name, value in (local or {}).items()}
        names = self._namespace(code, own, watched(results))
        names["print"] = lambda *values: printed.extend(values)
        with warnings.catch_warnings(action="ignore"):
            exec(_compiled(code), names)
        return Trial(code, {k: v for k, v in names.items() if _is_variable(k)}, results, printed)

    def _namespace(self, code: str, local: Mapping[str, Any], library: object) -> dict[str, Any]:
        names = {**self.values, **local}
        names |= {k: copy.deepcopy(v) for k, v in names.items() if _is_stream(v)}
        names |= {
            **_NAMES,
            **self._folders,
            "parity": library,
            "_turn": partial(self._turn, count()),
        }
        names["print"] = lambda *_: None
        for statement in self.statements:
            if statement.kind == "function":
                exec(_compiled(statement.code), names)
        return names

    def add(self, trial: Trial | str, comments: list[str], **details: Any) -> Statement:
        """A function is given as text, since it may use variables that are not yet set."""
        statement = Statement(trial if isinstance(trial, str) else trial.code, comments, **details)
        tokens = tokens_in(statement.code)
        statement.defines = [one for one in _stored(statement.code) if one not in self.owners]
        statement.reads = [one for one in self._through(tokens) if one not in statement.defines]
        statement.uses = self.used_by(statement.code)
        statement.tolerance = max(statement.tolerance, self.tolerance(statement.code))
        statement.delivers = any(one.delivers for one in statement.uses if one.kind == "function")
        statement.delivers |= draws_figure(tree := ast.parse(statement.code)) or _prints(tree)
        statement.delivers |= not {"print", "OUTPUT"}.isdisjoint(names_in(statement.code))
        statement.reflected |= any(one.reflected for one in statement.uses)
        statement.shuffled |= any(one.shuffled for one in statement.uses)
        statement.has_blanks |= any(one.has_blanks for one in statement.uses)
        self.owners |= dict.fromkeys(statement.defines, statement)
        if isinstance(trial, Trial):
            streams = [one for one in statement.reads if _is_stream(self.values.get(one))]
            # A draw depends on every draw before it.
            statement.uses += [self._last_draw[one] for one in streams if one in self._last_draw]
            self._last_draw |= dict.fromkeys(streams, statement)
            changed = [*statement.defines, *streams]
            self.values |= {one: trial.values[one] for one in changed if one in trial.values}
            if streams:
                self._evaluate.cache_clear()
        self.statements.append(statement)
        return statement

    def assign(self, preferred: str, code: str, comments: list[str], **details: Any) -> str:
        token = self.token(preferred)
        self.add(self.run(f"{token} = {tidy(code)}"), comments, **details)
        return token

    def _through(self, tokens: Iterable[str]) -> list[str]:
        """With those that the functions among them read."""
        found = list(tokens)
        functions = [one for one in map(self.owners.get, found) if one and one.kind == "function"]
        return list(dict.fromkeys([*found, *(token for one in functions for token in one.reads)]))

    def used_by(self, code: str) -> list[Statement]:
        owners = map(self.owners.get, self._through(tokens_in(code)))
        return list(dict.fromkeys(one for one in owners if one))

    def tolerance(self, code: str) -> float:
        used = self.used_by(code)
        least = (
            _AFTER_A_CALL if any(one.kind == "call" for one in used) else TOLERANCES["closed_form"]
        )
        return max([least, *(one.tolerance for one in used)])

    def allowances(self, code: str) -> dict[str, Any]:
        """In what its value may differ from R's, as `same` takes them."""
        used = self.used_by(code)
        return {
            "tolerance": self.tolerance(code),
            "reflected": any(one.reflected for one in used),
            "any_order": any(one.shuffled for one in used),
        }

    def follows_data(self, code: str) -> bool:
        return all(one.follows_data for one in self.used_by(code))

    def draws(self, code: str) -> bool:
        return any(_is_stream(self.values.get(one)) for one in self._through(tokens_in(code)))

    def hangs_on(self, code: str, *kinds: str) -> bool:
        return any(one.kind in kinds for used in self.used_by(code) for one in used.lineage())


class _Quiet(ast.NodeTransformer):
    """For a trial: figures take long and prove nothing, and every loop watches the time."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        if not (draws_figure(node) or _prints(node)):
            self.generic_visit(node)
            return node
        match node.value:
            case ast.Call(ast.Attribute(ast.Call() as drawn)) if not draws_figure(drawn):
                return ast.Expr(drawn)  # The call whose result it draws is still made.
        return ast.Pass()

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        match node:
            case ast.For() | ast.While() | ast.FunctionDef():
                node.body.insert(0, ast.Expr(_a_turn()))
            case ast.comprehension():
                node.ifs.insert(0, _a_turn())
            case ast.Lambda():
                node.body = ast.BoolOp(ast.And(), [_a_turn(), node.body])
        return node


def _a_turn() -> ast.expr:
    return ast.Call(ast.Name("_turn", ast.Load()), [], [])


def _prints(tree: ast.AST) -> bool:
    return any(isinstance(one, ast.Attribute) and one.attr == "print" for one in ast.walk(tree))


def draws_figure(tree: ast.AST) -> bool:
    return any(
        (isinstance(one, ast.Call) and "plot" in getattr(one.func, "attr", ""))
        or (isinstance(one, ast.Name) and one.id == "plt")
        for one in ast.walk(tree)
    )


@lru_cache(maxsize=256)
def _compiled(code: str, mode: str = "exec") -> CodeType:
    tree = _Quiet().visit(ast.parse(code, mode=mode))
    compiled: CodeType = compile(ast.fix_missing_locations(tree), "<port>", mode)
    return compiled


def _is_stream(value: object) -> bool:
    return isinstance(value, parity.RandomStream)


def _is_variable(name: str) -> bool:
    return name.startswith(("_v", LOCAL))


def tidy(code: str) -> str:
    """Without needless parentheses."""
    (tree,) = ast.parse(code).body
    return ast.unparse(tree.value if isinstance(tree, ast.Expr) else tree)


def names_in(code: str) -> list[str]:
    return [one.id for one in ast.walk(ast.parse(code)) if isinstance(one, ast.Name)]


def tokens_in(code: str) -> list[str]:
    return list(dict.fromkeys(name for name in names_in(code) if name.startswith("_v")))


def _stored(code: str) -> list[str]:
    names = [
        one.name if isinstance(one, ast.FunctionDef) else one.id
        for one in ast.walk(ast.parse(code))
        if isinstance(one, ast.FunctionDef)
        or (isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store))
    ]
    return list(dict.fromkeys(name for name in names if name.startswith("_v")))


def renamed_in(code: str, rename: Callable[[str], str]) -> str:
    """Each variable under its new name. Text and comments are left alone."""
    lines = code.split("\n")
    for token in reversed(list(tokenize.generate_tokens(io.StringIO(code).readline))):
        if token.type == tokenize.NAME and _is_variable(token.string):
            (row, start), (_, end) = token.start, token.end
            line = lines[row - 1]
            is_keyword = line[end : end + 1] == "="
            name = token.string.removeprefix(LOCAL) if is_keyword else rename(token.string)
            lines[row - 1] = line[:start] + name + line[end:]
    return "\n".join(lines)


def identifier(name: str) -> str:
    letters = unicodedata.normalize("NFKC", name)
    plain = "".join(letter if f"a{letter}".isidentifier() else "_" for letter in letters)
    plain = re.sub("_+", "_", plain)[:60].strip("_") or "value"
    if not plain.isidentifier():
        return f"x{plain}"
    return f"{plain}_" if keyword.iskeyword(plain) or plain in _RESERVED else plain


def numbered(name: str, first: int = 2) -> Iterator[str]:
    yield name
    yield from (f"{name.rstrip('_')}_{number}" for number in count(first))
