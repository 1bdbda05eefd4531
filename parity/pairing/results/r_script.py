"""Running the R script, with its writes aside, and collecting what it left."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from parity.errors import RUnavailable
from parity.evidence.migration import Remark
from parity.evidence.pairing import ScriptRun
from parity.evidence.values import note
from parity.migration.trace.execution import RunOptions, run_script
from parity.migration.trace.recording import READER, Recording
from parity.migration.trace.script import Script
from parity.migration.translate.arguments import mirrors
from parity.pairing.results.files import hashes, sha256_of, shown_name, written_file
from parity.pairing.results.lineage import Lineage
from parity.pairing.results.part_names import without_labels
from parity.pairing.results.result import MODELS, Left, Origin, Result, names_in, result_of
from parity.progress import Progress
from parity.rbridge.installations import Installation
from parity.rbridge.session import RSession

_RESULTS = "pairing/results.R"
_MAX_FITS = 200


@dataclass(frozen=True)
class LeftInR(Left):
    recording: Recording
    fits: Sequence[Result]
    """Every model and decomposition that it made, whether or not it kept them."""
    stale: Sequence[str]
    """The variables that a skipped statement made invalid."""


def run_r(
    script: Script,
    installation: Installation,
    session: RSession,
    scratch: Path,
    expressions: Sequence[str],
    options: RunOptions,
    progress: Progress,
) -> LeftInR:
    left: dict[str, Any] = {}

    def collect(tracer: RSession) -> None:
        reply = tracer.call("parity_results", {"expressions": list(expressions)}, _RESULTS)
        left.update(reply.value or {"error": reply.error})

    aside = replace(options, writes_aside=True)
    recording = run_script(
        script, installation, session, scratch, mirrors(), aside, progress, afterwards=collect
    )
    session.scripts_used.add(_RESULTS)
    lineage, home = Lineage(recording), script.path.absolute().parent.resolve()
    objects = {
        name: result_of(name, given, "R", lineage.variables.get(name, Origin()))
        for name, given in dict(left.get("objects", {})).items()
        if given is not None and name not in lineage.counters
    }
    objects = without_labels(objects, "R")
    evaluated = {
        text: given.get("error") or result_of(text, given, "R", lineage.of(names_in(text)))
        for text, given in zip(expressions, left.get("expressions", []), strict=False)
        if given is not None
    }
    stop = recording.stop
    if stop is None and "objects" not in left:
        lost = note("migration.stopped.lost", message=left.get("error") or "")
        stop = Remark(place=None, note=lost)
    sourced = {step.place.file for step in recording.steps} - {script.name}
    reads = [(one.path, one.copy) for one in recording.files.values()]
    reads = [one for one in reads if not one[0].is_relative_to(scratch.resolve())]
    environment = session.versions() | recording.packages
    run = ScriptRun(
        script=script.name,
        sha256=script.sha256,
        environment=environment,
        environment_sha256=sha256_of(environment),
        reads=hashes([*reads, *((home / one, home / one) for one in sourced)], home),
        stop=stop,
    )
    return LeftInR(
        run,
        dict(sorted(objects.items(), key=lambda item: (item[1].origin.order, item[0]))),
        _files(recording, lineage, home),
        evaluated,
        recording,
        _fits(recording, lineage, objects, session),
        left.get("stale", []),
    )


def _files(recording: Recording, lineage: Lineage, home: Path) -> dict[str, Result]:
    origins, tables, done = {}, set(), 0
    for step, origin in lineage.steps:
        for one in recording.written[done : step.written]:
            origins[name := PureWindowsPath(one.path).name] = replace(origin, place=one.place)
            tables |= {name} if one.writer != "saveRDS" else set()
        done = step.written
    files = {}
    for meant, file in recording.set_aside.items():
        named = (origin for step, origin in reversed(lineage.steps) if meant.name in step.text)
        last = replace(lineage.of(lineage.variables), place=None, random="")
        origin = origins.get(meant.name) or next(named, last)
        name = shown_name(meant, home)
        name = f"{meant.parent.name}/{name}" if name in files else name
        files[name] = written_file(name, file, origin, meant.name in tables)
    return files


def _fits(
    recording: Recording, lineage: Lineage, objects: Mapping[str, Result], session: RSession
) -> list[Result]:
    kept = [one for whole in objects.values() for one in whole.within() if one.kind in MODELS]
    known = {one.call for one in kept}
    others = [
        call
        for call in recording.calls
        if call.id not in known and call.error is None
        if mirrors()[call.function].anchor or call.called in ("hclust", "kmeans")
    ]
    for call in others[-_MAX_FITS:]:
        with suppress(RUnavailable):
            given = session.call("parity_recorded_result", {"id": call.id}, READER, _RESULTS).value
            origin = lineage.calls.get(call.id, Origin(call.place))
            if given and given["kind"] in MODELS:
                kept.append(result_of(call.result.text, given, "R", origin))
    return kept
