"""One recorded call: compared with Python from R's own arguments."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from parity.bundled import bundled
from parity.errors import RUnavailable
from parity.evidence.migration import Status
from parity.evidence.values import Note, note
from parity.migration.emit.helpers import as_tree
from parity.migration.emit.program import Statement
from parity.migration.recorded import Recorded
from parity.migration.target import target_of
from parity.migration.trace.recording import READER, TracedCall
from parity.migration.trace.script import Script
from parity.migration.trace.syntax import MISFITS, Node
from parity.migration.translate.arguments import Binding, NotPorted, bind, mirrors, python_name
from parity.migration.translate.literals import as_argument, labelled_like
from parity.rbridge.session import Reply, RSession
from parity.validation.comparison import Case, never_made
from parity.validation.engines import EngineResult, ask_python, from_r, r_arguments
from parity.validation.specs.declaration import Arguments, Procedure
from parity.validation.validation_run import ValidationRun

# Their results turn with the columns that they are given.
_FOLLOW_SIGNS = ("cor", "cov", "scale", "kmeans", "varimax", "promax")


@dataclass(eq=False)
class Replayed:
    call: TracedCall
    id: str
    procedure: Procedure
    status: Status = "not_checked"
    remarks: list[Note] = field(default_factory=list)
    binding: Binding = field(default_factory=Binding)
    arguments: Arguments = field(default_factory=dict)
    """R's values, as Python takes them."""
    result: Any = None
    recorded: Recorded | None = None
    """What the port is held to. None if it can have no such call."""
    as_r: bool = False
    reflected: bool = False
    untested: list[str] = field(default_factory=list)
    statement: Statement | None = None
    token: str | None = None
    """The port's variable for the result, unless it is made inside a loop or a function."""
    code: str | None = None
    """How other statements can refer to the result."""

    def variants(self, tolerance: float, any_order: bool, reflected: bool) -> list[Recorded]:
        """What the port's own result may be held to, given the steps before it. Strictest first."""
        assert self.recorded is not None
        loose = self.recorded.after(tolerance)
        unordered = [loose.model_copy(update={"any_order": True})] if any_order else []
        turns = reflected and self.procedure.name in _FOLLOW_SIGNS
        turned = [loose.model_copy(update={"any_signs": True})] if turns else []
        return [self.recorded, loose, *unordered, *turned]

    def holds(self, result: Any, allowances: Mapping[str, Any]) -> bool:
        for recorded in self.variants(**allowances):
            found = recorded.compared(result)
            if self.status == "differs" or found.outcome != "differs":
                self.recorded = recorded
                # The last bit of the port's own input can turn an axis that R's did not.
                is_turned = found.alignment is not None and found.alignment.freedom != "none"
                is_turned |= recorded.any_signs
                if is_turned and not self.reflected:
                    self.remarks.insert(0, note("migration.remark.aligned"))
                self.reflected |= is_turned
                return True
        return False


class Replayer:
    def __init__(self, script: Script, session: RSession, validation_run: ValidationRun) -> None:
        self._script, self._session, self._validation_run = script, session, validation_run
        self._results: dict[Node, Any] = {}
        self._seen: Counter[str] = Counter()
        fields = re.findall(r"""(?:\$|\[\[["'])([\w.]+)""", script.text)
        self._picked = set(map(python_name, fields))
        """The fields that the script takes out of its results, as in `fit$rms`."""

    def replay(self, call: TracedCall) -> Replayed:
        procedure = mirrors()[call.function]
        site = f"{call.place} {procedure.name}"
        self._seen[site] += 1
        name = site if self._seen[site] == 1 else f"{site} #{self._seen[site]}"
        done = Replayed(call, name, procedure)
        try:
            self._replay(done, procedure)
        except (NotPorted, RUnavailable, *MISFITS) as problem:
            lost = note("migration.left.result", message=str(problem))
            why = problem.why if isinstance(problem, NotPorted) else lost
            done.status, done.remarks = "not_checked", [why]
            self.enter_unchecked(done)
        return done

    def enter_unchecked(self, done: Replayed) -> None:
        comparisons = self._validation_run.comparisons
        name = f"{done.id} (port)" if any(one.id == done.id for one in comparisons) else done.id
        about = done.procedure.name, done.call.result.text, done.remarks[0]
        comparisons.append(never_made(name, *about, self._script.sha256, self._session.spec))

    def _replay(self, done: Replayed, procedure: Procedure) -> None:
        call = done.call
        binding = done.binding = bind(call)
        done.arguments = {name: self._value(name, one) for name, one in binding.arguments.items()}
        ours, in_r = self._answers(call, procedure, done.arguments)
        case = Case(procedure, done.arguments, done.id, python=ours, r=in_r)
        labelled = replace(in_r, outputs=labelled_like(ours.outputs, in_r.outputs))
        comparison = self._validation_run.compare(replace(case, r=labelled), self._session)
        if comparison.outcome == "not_checked":
            done.remarks = [note("check.no_r")]
            return
        differs = comparison.outcome == "differs"
        done.status, done.result = "differs" if differs else "ported", ours.result
        target = target_of(case, comparison, self._session, self._picked)
        if target is None:
            done.status = "differs" if differs else "refused"
            refusal = ours.error or str(in_r.error)
            done.remarks = [note(f"migration.left.{done.status}", message=refusal)]
            return
        done.remarks = [note("migration.remark.differs")] if differs else []
        done.remarks += binding.remarks + target.remarks
        done.recorded, done.as_r, done.untested = target.recorded, target.as_r, target.untested
        done.reflected = any(one.code == "migration.remark.aligned" for one in target.remarks)
        if not differs:
            # Later calls get what the port will hand them, which is R's number under as_r.
            handed = (
                ask_python(procedure, {**done.arguments, "as_r": True}) if target.as_r else ours
            )
            self._results[call.result] = handed.result

    def _value(self, name: str, node: Node) -> Any:
        """The result of an earlier call is the Python one that was proved equal."""
        if node.has_data:
            return node.value if node.kind == "dist" else as_argument(node.value)
        if node in self._results:
            return self._results[node]
        if node.kind == "tree":
            return self._results.setdefault(node, as_tree(node.value))
        if node.items:
            return [self._value(name, item) for item in node.items]
        if node.kind == "list":
            return node.value
        raise NotPorted(note("migration.left.object", name=name, kind=node.kind))

    def _answers(
        self, call: TracedCall, procedure: Procedure, arguments: Arguments
    ) -> tuple[EngineResult, EngineResult]:
        try:
            ours = ask_python(procedure, arguments)
        except MISFITS as error:  # R takes types that the Python function does not.
            ours = EngineResult(error=str(error))
        if call.error is not None:
            in_r = from_r(procedure, Reply(None, call.error, call.warnings))
            if not in_r.causes or (ours.error is not None and not ours.causes):
                raise NotPorted(note("migration.left.failed", message=call.error))
            return ours, in_r
        if ours.error is not None and not ours.causes:
            raise NotPorted(note("migration.left.value", message=ours.error))
        request = {
            "id": call.id,
            "procedure": f"parity_{procedure.name}",
            "mirrored": procedure.r_name,
            "scripts": [str(bundled("r_scripts") / path) for path in procedure.r_scripts],
            "arguments": r_arguments(procedure, arguments),
        }
        reply = self._session.call("parity_recorded_fields", request, READER)
        self._session.scripts_used.update(procedure.r_scripts)
        in_r = from_r(procedure, replace(reply, warnings=call.warnings))
        if in_r.error is not None and not in_r.causes:
            raise NotPorted(note("migration.left.result", message=in_r.error))
        return ours, in_r
