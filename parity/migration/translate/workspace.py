"""The script's global variables, as far as the port has come, and the statement that it is on."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.evidence.migration import Place
from parity.evidence.values import Note, note
from parity.migration.emit.program import Program, tidy
from parity.migration.replay import Replayed
from parity.migration.trace.recording import FileRead, FileWritten
from parity.migration.trace.syntax import (
    Call,
    Expression,
    Node,
    Step,
    Untranslatable,
    calls_to,
    parts,
    symbols,
)
from parity.migration.translate.literals import is_short, literal
from parity.migration.translate.stand_ins import matched, stored
from parity.stats.numerics.random import RandomStream

NOT_PORTED = "# NOT PORTED: "
LOOK = "(look)"
_TIDY = (
    *("filter", "slice", "drop_na", "distinct", "arrange", "semi_join", "anti_join", "as_tibble"),
    *("tibble", "read_csv", "read_csv2", "read_tsv", "read_delim", "read_excel", "read_xlsx"),
)
_DATA_TABLES = ("fread", "data.table", "as.data.table")
_PLAIN_TABLES = ("as.data.frame", "data.frame", "setDF", "as_tibble", "as.matrix")
_CONSTANTS = {
    "T": "True",
    "F": "False",
    "pi": "np.pi",
    "letters": f"list({string.ascii_lowercase!r})",
    "LETTERS": f"list({string.ascii_uppercase!r})",
}
_MAX_SOURCES, _MAX_TEXT = 12, 150


@dataclass(frozen=True)
class Unported:
    """A variable that only R has. It gets a stand-in if the port needs it."""

    node: Node
    step: Step
    sources: Sequence[str] = ()
    is_dataset: bool = False
    """One of R's own, or a table that is typed into the script."""
    why: Note | None = None


class Workspace:
    step: Step
    replayed: Sequence[Replayed]

    def __init__(self, program: Program, script: str, minds_blanks: bool) -> None:
        self.program, self.script, self.minds_blanks = program, script, minds_blanks
        self.variables: dict[str, str | Unported] = {}
        self.datasets: dict[str, str | Unported] = {}
        self.functions: dict[str, Call] = {}
        self.attached: list[str] = []
        self.device: str | None = None
        """The file that the next figure is drawn in."""
        self.made: dict[str, str] = {}
        """The token of each call or read, by its code, so that none is made twice."""
        self.unnamed: set[str] = set()
        self.omitted: dict[str, Note] = {}
        """Why each `NOT PORTED` comment inside a block is there."""
        self.not_translated: list[Expression] = []
        self.depth = 0
        self.groups: dict[str, list[str]] = {}
        """The columns by which dplyr has grouped each variable."""
        self.distances: set[str] = set()
        """The variables of which R keeps one triangle, and the port the square."""
        self.partial: set[str] = set()
        """Tokens for a part of a model or a table. They are kept only for what is made of them."""
        self.blanks: set[str] = set()
        """The names of the columns that were left blank."""
        self._called: dict[Place | None, set[str]] = {}
        self._stream: str | None = None

    def start(
        self,
        step: Step,
        calls: Sequence[Replayed],
        reads: Sequence[tuple[Node, FileRead]],
        written: Sequence[FileWritten],
        draws_alone: bool,
    ) -> None:
        """`draws_alone`: whether no other statement goes on from this one's random state."""
        self.step, self.calls, self.reads, self.written = step, calls, reads, written
        self.draws_alone, self._stream_is_set = draws_alone, False
        self.bound: dict[str, str] = {}
        """The variables that the statement has set, which count once it is over."""
        self.ported: dict[Call, str] = {}
        self.blanking: pd.DataFrame | None = None
        """R's table, once the statement may leave columns blank."""
        self.banned: set[str] = set()
        """What was translated once and did not give R's value."""
        called = (one.function for one in parts(step.code) if isinstance(one, Call))
        self._called.setdefault(step.place, set()).update(called)
        code = [step.code, *self.functions.values()]
        asked = [
            one.arguments[0] for part in code for one in calls_to(part, "data") if one.arguments
        ]
        names = {getattr(one, "name", getattr(one, "value", "")) for one in asked}
        loaded = {name: node for name, node in step.sets.items() if name in names}
        for name, node in {**loaded, **step.datasets}.items():
            self.datasets.setdefault(name, Unported(node, step, is_dataset=True))

    def is_tibble(self, code: str) -> bool:
        """Whether R has numbered its rows afresh. The port keeps their labels, to align by."""
        return not self._functions_behind(code).isdisjoint(_TIDY)

    def is_data_table(self, code: str) -> bool:
        called = self._functions_behind(code)
        return not called.isdisjoint(_DATA_TABLES) and called.isdisjoint(_PLAIN_TABLES)

    def _functions_behind(self, code: str) -> set[str]:
        lineage = (one.place for used in self.program.used_by(code) for one in used.lineage())
        return set().union(*(self._called.get(one, ()) for one in [self.step.place, *lineage]))

    def blank(self, name: str) -> str:
        """Numbers stay numbers, so that choosing columns by their type still works."""
        assert self.blanking is not None
        self.blanks.add(name)
        is_number = name in self.blanking and self.blanking[name].dtype.kind in "iuf"
        return "np.nan" if is_number else "None"

    def mirrored(self, function: str) -> list[Replayed]:
        return [one for one in self.calls if one.call.called == function]

    def heading(self, text: str, place: Place | None = None) -> str:
        place = place or self.step.place
        file = "Line" if place.file == self.script else f"{place.file}, line"
        return f"{file} {place.line}: {shortened(text)}"

    def variable(self, name: str) -> str:
        if name == ".Random.seed":
            return self._random_stream()
        if name not in self.variables:
            for table in self.attached:
                if name in getattr(self.program.values[table], "columns", ()):
                    return f"{table}[{literal(name)}]"
            if name in _CONSTANTS:
                return _CONSTANTS[name]
        holder = self.variables if name in self.variables else self.datasets
        if name not in holder:
            raise Untranslatable
        if isinstance(found := holder[name], Unported):
            found = holder[name] = self._stand_in(name, found)
        return found

    def part(self, name: str, key: str) -> str | None:
        """An element of a list that only R has."""
        whole = self.variables.get(name) or self.datasets.get(name)
        if not isinstance(whole, Unported) or whole.node.kind != "list":
            return None
        if (label := f"{name}${key} {id(whole)}") not in self.made:
            part = Unported(whole.node.field(key), whole.step, whole.sources, whole.is_dataset)
            self.made[label] = self._stand_in(f"{name}_{key}", part)
            self.unnamed.add(self.made[label])
        return self.made[label]

    def sources(self) -> list[str]:
        """The tokens from which a value may have come, the likeliest first."""
        known = {**self.datasets, **self.variables}
        named = [known.get(name) for name in symbols(self.step.code)]
        recent = list(self.program.values)[: -_MAX_SOURCES - 1 : -1]
        usable = [one for one in [*named, *recent] if isinstance(one, str)]
        return [one for one in dict.fromkeys(usable) if not self.program.owners[one].delivers]

    def _stand_in(self, name: str, variable: Unported) -> str:
        node, step, program = variable.node, variable.step, self.program
        if not node.has_data:
            raise Untranslatable
        heading = self.heading(step.text, step.place)
        if variable.is_dataset and not is_short(node.value):
            file, code = stored(program, node.value, name, "DATA")
            comments = [heading if name in step.sets else f"{node.text} comes with R."]
            return program.assign(
                name,
                code,
                comments,
                kind="dataset",
                file=file,
                source=name if name in step.sets else node.text,
            )
        if is_short(node.value):
            code, mark = literal(node.value), None if variable.is_dataset else "quoted"
        elif found := matched(program, node, variable.sources):
            code, mark = found, "matched"
        else:
            return self.saved(node.value, name, heading, shortened(step.text))
        comments = [heading, *([note(f"migration.remark.{mark}").text] if mark else [])]
        return program.assign(name, code, comments, marked=bool(mark))

    def saved(self, value: Any, name: str, heading: str, source: str, ending: str = "") -> str:
        file, code = stored(self.program, value, name, "SAVED")
        comments = [heading, note("migration.remark.saved").text]
        details = {"kind": "saved", "file": file, "source": source, "marked": True}
        return self.program.assign(name, code + ending, comments, **details)

    def _random_stream(self) -> str:
        """One that is where R's was at the start of the statement."""
        step, program = self.step, self.program
        if step.random is None:
            raise Untranslatable
        if not self._stream_is_set:
            current = program.evaluate(f"{self._stream}.uniform(2)") if self._stream else None
            if step.seed is not None:
                comments = [f"The draws of R after set.seed({step.seed})."]
                self._stream = program.assign("rng", f"parity.RandomStream({step.seed})", comments)
            elif not np.array_equal(current, RandomStream(step.random).uniform(2)):  # type: ignore[arg-type]
                self._stream = self.stream_at(step.random)
            self._stream_is_set = True
        assert self._stream is not None
        return self._stream

    def stream_at(self, state: "pd.Series[Any]") -> str:
        file, code = stored(self.program, state.astype(int), "random_state", "SAVED")
        details = {"kind": "saved", "file": file, "source": ".Random.seed"}
        comments = ["R's random state at this point, so that the draws are the same."]
        return self.program.assign("rng", f"parity.RandomStream({code})", comments, **details)

    def adopt_stream(self, token: str) -> None:
        self._stream = token

    def once(self, code: str, preferred: str, comments: list[str], **details: Any) -> str:
        """The token of a call or a read."""
        code = tidy(code)
        if code not in self.made or self.program.draws(code):
            self.made[code] = self.program.assign(
                preferred, code, comments, place=self.step.place, **details
            )
            self.unnamed.add(self.made[code])
        return self.made[code]

    def define(self, name: str, rest: str) -> str:
        if (key := f"def {name}{rest}") not in self.made:
            token = self.made[key] = self.program.token(name)
            self.program.add(f"def {token}{rest}", [], kind="function", place=self.step.place)
        return self.made[key]

    def omit(self, statement: Call, problem: BaseException) -> str:
        comment = NOT_PORTED + shortened(statement.text or statement.function)
        self.omitted[comment] = reason(problem)
        self.not_translated.append(statement)
        return comment


def reason(problem: BaseException) -> Note:
    function = str(problem) if isinstance(problem, Untranslatable) else ""
    if function == LOOK:
        return note("migration.left_out.look")
    if function[:1].isalpha():
        return note("migration.left_out.function", function=function)
    return note("migration.left_out.other")


def shortened(text: str) -> str:
    """On one line, which nothing in it can end. Of a block, only the head."""
    plain = " ".join("".join(one if one.isprintable() else " " for one in text).split())
    head, brace, _ = plain.partition("{")
    plain = f"{head}{{ ... }}" if brace else plain
    return plain if len(plain) <= _MAX_TEXT else f"{plain[: _MAX_TEXT - 3]}..."
