"""Porting a script statement by statement. Each is run, and held to the values that R had."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, is_dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.evidence.values import Note, note
from parity.migration.emit.program import FOLDERS, Program, Statement, Trial
from parity.migration.recorded import file_mismatch, first_unmatched
from parity.migration.replay import Replayed
from parity.migration.trace.recording import FileWritten, Recording
from parity.migration.trace.syntax import (
    MISFITS,
    NULL,
    Call,
    Constant,
    Expression,
    Node,
    Step,
    Symbol,
    Untranslatable,
    calls_to,
    symbols,
)
from parity.migration.translate import rules
from parity.migration.translate.blanks import with_blanks, without_blanks
from parity.migration.translate.blocks import CONTROL, STREAM, Block
from parity.migration.translate.calls import details, from_values, is_typed, loaded
from parity.migration.translate.deliveries import DEVICES, file_name, is_housekeeping, with_boxes
from parity.migration.translate.expressions import Translator
from parity.migration.translate.literals import same
from parity.migration.translate.stand_ins import proves
from parity.migration.translate.workspace import LOOK, Unported, Workspace, reason

# How people look at a table while they work.
_LOOKS = ("head", "tail", "str", "glimpse", "View", "dim", "names", "colnames", "class", "summary")
_FIGURES = (".png", ".pdf", ".jpg", ".jpeg", ".tif", ".tiff", ".svg")
_MODELS = ("lm", "preProcess", "dummyVars", "initial_split", "agnes", "boxplot", "boxplot.stats")
_MAX_ATTEMPTS, _MAX_SHOWN = 4, 25


@dataclass
class Ported:
    """What became of a step."""

    step: Step
    statement: Statement | None = None
    why_not: Note | None = None
    written: list[FileWritten] = field(default_factory=list)


class Porter:
    def __init__(self, program: Program, recording: Recording, script: str) -> None:
        rules.declare()
        self._program, self._recording = program, recording
        tests = ("na.omit", "complete.cases", "drop_na", "is.na", "na.exclude")
        minds_blanks = any(calls_to(step.code, *tests) for step in recording.steps)
        self.top = Workspace(program, script, minds_blanks)

    def port(self, replayed: Sequence[Replayed]) -> list[Ported]:
        recording, top, ported = self._recording, self.top, []
        top.replayed, steps = replayed, recording.steps
        first, files = 0, 0
        for at, step in enumerate(steps):
            later = next((one for one in steps[at + 1 :] if one.random is not None), None)
            top.start(
                step,
                [one for one in replayed if first < one.call.id <= step.last],
                [pair for pair in recording.files.items() if first < pair[1].id <= step.last],
                recording.written[files : step.written],
                draws_alone=later is None or later.seed is not None,
            )
            following = steps[at + 1].code if at + 1 < len(steps) else NULL
            ported.append(self._step(step, with_boxes(step.code, following)))
            first, files = step.last, step.written
        return ported

    def _step(self, step: Step, code: Expression) -> Ported:
        top, done, sources = (
            self.top,
            Ported(step, written=list(self.top.written)),
            self.top.sources(),
        )
        self._program.allow_time(len(top.calls))
        shown = None
        match code:
            case Call("(", (Call("<-" | "=", (target, _)) as inner,)):
                code, shown = inner, target
        try:
            if is_housekeeping(code) and not top.calls:
                self._set_up(code)
            elif step.value is not None or (top.calls and self._is_block(code)):
                done.statement = self._translated(code, shown)
        except MISFITS as problem:
            done.why_not = None if _is_dataset(code) else reason(problem)
        is_lost = done.why_not or (done.statement and not done.statement.follows_data)
        if is_lost and step.value is not None and (statement := with_blanks(top, code)):
            done.statement, done.why_not = statement, None
        top.blanking = None
        if "print" in top.banned:
            done.why_not = reason(Untranslatable())
        if self._program.timed_out and not done.statement:
            done.why_not = note("migration.left_out.slow")
        self._remaining_calls(code)
        top.distances -= step.sets.keys()
        top.distances |= {name for name, node in step.sets.items() if node.kind == "dist"}
        for name, node in step.sets.items():
            if name not in top.bound:
                results = (one.token for one in top.calls if one.call.result is node)
                unported = Unported(node, step, sources, _is_dataset(code), done.why_not)
                top.variables[name] = next(results, None) or unported
        match code:
            case Call("<-" | "=", (Symbol(name), Call(model))) if (
                model in _MODELS and name in top.bound
            ):
                top.partial.add(top.bound[name])
        for token in top.bound.values():
            owner, value = self._program.owners[token], self._program.values.get(token)
            if owner.has_blanks and isinstance(value, pd.DataFrame) and value.isna().all().any():
                top.partial.add(token)
        top.variables |= top.bound
        for name in step.removes:
            top.variables.pop(name, None)
            top.functions.pop(name, None)
        return done

    def _set_up(self, code: Expression) -> None:
        top = self.top
        with suppress(*MISFITS):
            match code:
                case Call("attach", (table, *_)):
                    top.attached.insert(0, self._token(Translator(top).code(table)))
                case Call("load"):
                    for name, node in top.step.sets.items():
                        with suppress(*MISFITS):
                            top.bound[name] = loaded(top, name, node)
                case Call("detach"):
                    del top.attached[:1]
                case Call("dev.off"):
                    top.device = None
                case Call(device, (Constant(str(path)), *_)) if device in DEVICES:
                    top.device = file_name(path) if path.lower().endswith(_FIGURES) else None

    def _token(self, code: str) -> str:
        is_token = code.strip("()") in self._program.values
        return code.strip("()") if is_token else self._program.assign("attached", code, [])

    def _is_block(self, code: Expression) -> bool:
        return bool(calls_to(code, *CONTROL, *self.top.functions))

    def _is_look(self, code: Expression) -> bool:
        match code:
            case Call(function, (subject, *_)) if function in (*_LOOKS, "print"):
                return self._is_look(subject)
            case Symbol(name) | Call("$" | "[", (Symbol(name), *_)):
                found = self.top.variables.get(name, self.top.datasets.get(name))
                if isinstance(found, str):
                    is_table = np.ndim(self._program.values[found]) == 2
                    return is_table and not self._program.hangs_on(found, "call")
                return found is not None and found.is_dataset
        return False

    def _translated(
        self, code: Expression, shown: Expression | None, is_whole: bool = True
    ) -> Statement | None:
        """A part that does not give R's value is left out at the next attempt."""
        top, step, program = self.top, self.top.step, self._program
        if isinstance(code, Constant):
            return None
        if self._is_look(code):
            raise Untranslatable(LOOK)
        prints = step.visible and not shown and is_whole
        for _ in range(_MAX_ATTEMPTS):
            py = Translator(top, nested=isinstance(code, Call) and code.function in CONTROL)
            tokens: dict[str, str] = {}

            def name(variable: str, tokens: dict[str, str] = tokens) -> str:
                if variable not in tokens:
                    tokens[variable] = program.token("rng" if variable == STREAM else variable)
                return tokens[variable]

            lines = Block.lines(
                py, name, code, "print" if prints and "print" not in top.banned else ""
            )
            if not any(line.strip() and line.strip()[0] != "#" for line in lines.split("\n")):
                if lines:
                    raise Untranslatable
                return None
            if len(tokens) == 1 and self._adopts(*next(iter(tokens.items())), lines):
                return self._shown(shown) or program.owners[top.bound[next(iter(tokens))]]
            for file in top.written:
                (program.folder / FOLDERS["OUTPUT"] / file_name(file.path)).unlink(missing_ok=True)
            trial = program.run(lines)
            calls = self._made_in(trial)
            about, how = details(calls), program.allowances(lines)
            how["tolerance"] = about["tolerance"] = max(about["tolerance"], how["tolerance"])
            how["reflected"] |= about["reflected"]
            set_here = {k: v for k, v in py.variables.items() if v and v in trial.values}
            wrong = self._wrong(trial, set_here, how, is_whole and not shown)
            if wrong and not how["reflected"] and _has_turned(trial, calls):
                about["reflected"] = how["reflected"] = True
                calls[0].remarks.insert(0, note("migration.remark.aligned"))
                wrong = self._wrong(trial, set_here, how, is_whole and not shown)
            if wrong and calls_to(code, "merge"):
                about["shuffled"] = how["any_order"] = True
                wrong = self._wrong(trial, set_here, how, is_whole and not shown)
            if self._is_rows(trial, calls):
                raise Untranslatable(LOOK)
            if not wrong:
                statement = self._add(trial, calls, set_here, about)
                return self._shown(shown) or statement
            if not self._is_block(code) or wrong <= top.banned:
                break
            top.banned |= wrong
        raise Untranslatable

    def _is_rows(self, trial: Trial, calls: list[Replayed]) -> bool:
        """Whether it only prints a long table of data."""
        is_long = [np.ndim(one) == 2 and max(one.shape) > _MAX_SHOWN for one in trial.printed]
        is_data = not calls and not self._program.hangs_on(trial.code, "call")
        return is_data and is_long == [True] and trial.code.startswith("print(")

    def _adopts(self, name: str, token: str, lines: str) -> bool:
        """`fit <- prcomp(x)` names the statement that was made for the call, and `x <- x` none."""
        top, source = self.top, lines.removeprefix(f"{token} = ")
        if source in top.unnamed:
            top.unnamed.remove(source)
            self._program.preferred_names[source] = name
        elif source != top.variables.get(name):
            return False
        node = top.step.sets.get(name)
        if node and node.has_data and not self._gives(source, node):
            raise Untranslatable
        top.bound[name] = source
        return True

    def _gives(self, token: str, node: Node) -> bool:
        is_result = any(one.call.result is node for one in self.top.replayed)
        return is_result or proves(self._program, token, node, words=False)

    def _shown(self, target: Expression | None) -> Statement | None:
        with suppress(*MISFITS):
            if isinstance(target, Symbol):
                trial = self._program.run(f"print({self.top.bound[target.name]})")
                return self._program.add(trial, [], place=self.top.step.place)
        return None

    def _made_in(self, trial: Trial) -> list[Replayed]:
        """The recorded calls that a block has repeated. It must not have made others instead."""
        waiting = [one for one in self.top.calls if one.recorded and not one.statement]
        how = self._program.allowances(trial.code)
        how["tolerance"] = max(how["tolerance"], details(waiting)["tolerance"])
        how["reflected"] |= _has_turned(trial, waiting)
        made = []
        for function, results in trial.results.items():
            own = [one for one in waiting if one.procedure.python.__name__ == function]
            count = 0
            for place in dict.fromkeys(one.call.place for one in own):
                site = [one for one in own if one.call.place == place]
                sound = [one for one in site if one.status != "differs" and one.recorded]
                for records in list(zip(*(one.variants(**how) for one in sound), strict=True)) or [
                    ()
                ]:
                    if first_unmatched(records, results) is None:
                        for one, record in zip(sound, records, strict=True):
                            one.recorded = record
                        made += site
                        count += len(site)
                        break
            if count < min(len(own), len(results)):
                raise Untranslatable
        return made

    def _wrong(
        self, trial: Trial, tokens: dict[str, str], how: dict[str, Any], prints: bool
    ) -> set[str]:
        """The variables that are not R's. `write` stands for the files, and `print` for output."""
        top, step = self.top, self.top.step
        given = {name: trial.values[token] for name, token in tokens.items()}
        wanted = dict(step.sets)
        is_one_printout = prints and len(trial.printed) == 1 and not calls_to(step.code, "cat")
        if (
            is_one_printout
            and step.value
            and step.value.fetch
            and (step.visible or calls_to(step.code, "print") == [step.code])
        ):
            given["print"], wanted["print"] = trial.printed[0], step.value
        # A dict may hold only a part of an object of R's.
        is_partial = bool(
            step.value and not step.value.fetch and calls_to(step.code, *top.functions) == []
        )
        is_void = (
            one is None or (is_partial and isinstance(one, dict) and not _is_result(one))
            for one in trial.printed
        )
        wrong = {"print"} if any(is_void) else set()
        has_blanks = any(one.has_blanks for one in self._program.used_by(trial.code))
        for name in given.keys() & wanted.keys():
            node = wanted[name]
            if node.fetch and node.kind in ("data", "dist", "list") and not _is_result(given[name]):
                with suppress(*MISFITS):
                    pair = given[name], node.value
                    ours, theirs = without_blanks(*pair) if has_blanks and name != "print" else pair
                    if same(ours, theirs, triangle=node.kind == "dist", words=False, **how):
                        continue
                wrong.add(name)
        folder = self._program.folder / FOLDERS["OUTPUT"]
        for name, copy in {file_name(one.path): one.copy for one in top.written}.items():
            if (folder / name).exists() and file_mismatch(folder / name, copy, **how):
                wrong.add("write")
        return wrong

    def _add(
        self, trial: Trial, calls: list[Replayed], tokens: dict[str, str], about: dict[str, Any]
    ) -> Statement:
        top, program = self.top, self._program
        remarks = dict.fromkeys(one.text for done in calls for one in done.remarks)
        if about.get("shuffled"):
            remarks[note("migration.remark.shuffled").text] = None
        comments = [top.heading(top.step.text), " ".join(remarks)]
        statement = program.add(trial, comments, place=top.step.place, **about)
        folder = program.folder / FOLDERS["OUTPUT"]
        statement.writes = [
            one.copy for one in top.written if (folder / file_name(one.path)).exists()
        ]
        for done in calls:
            done.statement = statement
        if STREAM in tokens:
            top.adopt_stream(tokens.pop(STREAM))
        top.bound.update(tokens)
        return statement

    def _remaining_calls(self, code: Expression) -> None:
        """Those in a statement that has no translation as a whole: `corrplot(cor(x))`."""
        top = self.top
        for call in _outside_blocks(code):
            if any(one.recorded and not one.statement for one in top.mirrored(call.function)):
                with suppress(*MISFITS):
                    Translator(top).code(call)
        self._inner_blocks(code)
        self._program.allow_time(len(top.calls))
        sites: dict[object, list[Replayed]] = {}
        for done in top.calls:
            if done.recorded and not done.statement:
                sites.setdefault((done.call.place, done.call.result.text), []).append(done)
        for calls in sites.values():
            from_values(top, [one for one in calls if not one.statement])
        told = set()
        for done in top.calls:
            if done.recorded and not done.statement:
                done.status, done.remarks = "not_checked", [note("migration.left.unproved")]
            if not done.statement:
                heading = top.heading(done.call.result.text, done.call.place)
                if (comments := (heading, f"NOT PORTED. {done.remarks[0].text}")) not in told:
                    self._program.add("", list(comments), kind="call")
                told.add(comments)

    def _inner_blocks(self, code: Expression) -> None:
        """Calls that a function or an `lapply` made, in a statement that has no translation."""
        if not isinstance(code, Call) or code.function in ("function", *CONTROL):
            return
        for part in code.arguments:
            is_waiting = any(one.recorded and not one.statement for one in self.top.calls)
            if is_waiting and isinstance(part, Call):
                try:
                    self._translated(part, None, is_whole=False)
                except MISFITS:
                    self._inner_blocks(part)


def _outside_blocks(code: Expression) -> list[Call]:
    """Innermost first."""
    if not isinstance(code, Call) or code.function in ("function", "for", "while", "{"):
        return []
    return [*(call for one in code.arguments for call in _outside_blocks(one)), code]


def _has_turned(trial: Trial, calls: Sequence[Replayed]) -> bool:
    """Whether the last bit of the block's own input has turned an eigenvector that R's did not."""
    records = [one.recorded for one in calls if one.recorded and one.procedure.name == "eigen"]
    pairs = zip(records, trial.results.get("eigen", ()), strict=False)
    found = (record.compared(result) for record, result in pairs)
    return any(
        one.outcome != "differs" and one.alignment and one.alignment.freedom != "none"
        for one in found
    )


def _is_result(value: object) -> bool:
    """R's results are lists or matrices, and ours have been compared field by field."""
    items = (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    )
    return any(is_dataclass(one) for one in items)


def _is_dataset(code: Expression) -> bool:
    """Whether the values come with R or are typed into the script, so that nothing changes them."""
    match code:
        case Call("data"):
            return True
        case Call("<-" | "=", (Symbol(), value)) if set(symbols(value)) <= {"T", "F"}:
            reads = calls_to(value, "scan", "read.table", "read.csv")
            return any(map(is_typed, reads)) or getattr(value, "function", "") == "structure"
        case Call("<-" | "=", (Symbol(), Call("tribble", cells))):
            return not any(symbols(one) for one in cells if getattr(one, "function", "") != "~")
    return False
