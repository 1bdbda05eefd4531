"""From a recording to the port, its tests, and the account of what became of each statement."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from parity.evidence.migration import (
    LeftOut,
    MigratedCall,
    OtherCall,
    PortInput,
    Remark,
    WrittenFile,
)
from parity.evidence.values import Note, note
from parity.migration.emit.formatting import double_quoted
from parity.migration.emit.layout import Layout, lay_out
from parity.migration.emit.port_files import write_port, write_tests
from parity.migration.emit.program import FOLDERS, Program, Statement
from parity.migration.replay import Replayed
from parity.migration.trace.recording import Recording
from parity.migration.trace.script import Script
from parity.migration.trace.syntax import calls_to
from parity.migration.translate.deliveries import DELIVERIES, file_name
from parity.migration.translate.expressions import RULES
from parity.migration.translate.porter import Ported, Porter
from parity.migration.translate.stand_ins import proves
from parity.migration.translate.workspace import NOT_PORTED, Unported, Workspace, shortened


def make_port(
    script: Script,
    recording: Recording,
    replayed: Sequence[Replayed],
    versions: Mapping[str, str],
    gaps: Sequence[Remark],
    scratch: Path,
    stage: Path,
) -> dict[str, Any]:
    """Writes the files into `stage`. Gives the fields of the record that describe them, and
    two lists for validate.toml: `shuffled`, what has its rows in another order than R's; and
    `reworded`, the variables whose numbers are R's but whose text is not.
    """
    program = Program(scratch)
    porter = Porter(program, recording, script.name)
    steps, top = porter.port(replayed), porter.top
    layout = lay_out(
        program,
        [done.statement for done in replayed if done.statement],
        {token for token in top.variables.values() if isinstance(token, str)} - top.partial,
        {done.token for done in replayed if done.token},
    )
    has_port = any(done.statement for done in replayed)
    if not has_port:
        layout = Layout([], [], {}, program)
    left_out = list(_left_out(steps, layout, top)) if has_port else []
    writers = {copy: one for one in layout.statements for copy in one.writes}
    last = {file_name(one.path): one for one in recording.written}
    files = {
        name: (one.copy, writers[one.copy]) for name, one in last.items() if one.copy in writers
    }
    if has_port:
        untested = sorted({name for done in replayed if done.statement for name in done.untested})
        write_port(stage, script, layout, versions, gaps, left_out, untested)
        write_tests(stage, script, layout, replayed, files)
    at_top = {token for one in layout.module for token in one.defines}
    at_top -= top.partial
    kept = {
        k: layout.names[v] for k, v in top.variables.items() if isinstance(v, str) and v in at_top
    }
    finals = {name: node for step in recording.steps for name, node in step.sets.items()}
    return {
        "port": script.port_name if has_port else None,
        "tests": script.test_name if has_port else None,
        "calls": [_call(done, layout) for done in replayed],
        "inputs": list(_inputs(layout)),
        "others": _others(recording, steps, layout, top),
        "left_out": left_out,
        "written": [
            WrittenFile(
                place=one.place,
                name=name,
                path=f"{FOLDERS['OUTPUT']}/{name}" if name in files else None,
                tolerance=files[name][1].tolerance if name in files else None,
            )
            for name, one in last.items()
        ],
        "shuffled": [
            *(name for name in kept if program.owners[str(top.variables[name])].shuffled),
            *(name for name, (_, statement) in files.items() if statement.shuffled),
        ],
        "reworded": [
            name
            for name in kept
            if name in finals and finals[name].has_data
            if not proves(program, str(top.variables[name]), finals[name])
        ],
        "variables": kept,
        "absent_variables": {
            name: _why_absent(variable, layout, top)
            for name, variable in top.variables.items()
            if name not in kept
        },
    }


def _call(done: Replayed, layout: Layout) -> MigratedCall:
    return MigratedCall(
        place=done.call.place,
        r=done.call.result.text,
        python=_line_of(done, done.statement, layout) if done.statement else None,
        comparison=done.id,
        status=done.status,
        remarks=done.remarks,
        follows_data=done.statement.follows_data if done.statement else None,
    )


def _line_of(done: Replayed, statement: Statement, layout: Layout) -> str:
    """In a loop or a function, the first line that makes such a call."""
    call = f"parity.{done.procedure.python.__name__}("
    lines = (line for one in statement.lineage() for line in layout.code(one).split("\n"))
    return double_quoted(next(one.strip() for one in lines if call in one))


def _inputs(layout: Layout) -> Iterator[PortInput]:
    for one in layout.statements:
        if one.file and one.kind in ("copied", "dataset", "saved"):
            name = layout.names[one.defines[0]]
            yield PortInput(path=one.file, kind=one.kind, variable=name, source=one.source)
    for file, source in layout.program.also_reads.items():
        yield PortInput(path=file, kind="copied", variable="", source=source)


def _left_out(steps: Sequence[Ported], layout: Layout, top: Workspace) -> Iterator[LeftOut]:
    kept, told = set(layout.statements), set()
    for one in steps:
        statement, why, place = one.statement, one.why_not, one.step.place
        if statement in kept:
            blocks = [statement, *(used for used in statement.uses if used.kind == "function")]
            for line in (line.strip() for block in blocks for line in block.code.split("\n")):
                if line in top.omitted and line not in told:
                    told.add(line)
                    is_blank = top.omitted[line].code == "migration.left_out.blank"
                    r = shortened(one.step.text) if is_blank else line.removeprefix(NOT_PORTED)
                    yield LeftOut(place=place, r=r, reason=top.omitted[line])
        elif statement and top.partial.intersection(statement.defines):
            why = note("migration.left_out.unused")
        elif statement and (statement.delivers or not statement.follows_data):
            why = note("migration.left_out.depends")
        if why:
            yield LeftOut(place=place, r=shortened(one.step.text), reason=why)


def _others(
    recording: Recording, steps: Sequence[Ported], layout: Layout, top: Workspace
) -> list[OtherCall]:
    """Without those that the port has wherever the script called them, such as `biplot`."""
    kept = set(layout.statements)
    left = [
        *top.not_translated,
        *(
            one.step.code
            for one in steps
            if one.statement not in kept and (one.why_not or one.statement)
        ),
    ]
    ported = [*top.functions.values(), *(one.step.code for one in steps if one.statement in kept)]

    def is_ported(name: str) -> bool:
        has_rule = name in RULES or name in DELIVERIES
        return has_rule and [
            any(calls_to(one, name) for one in side) for side in (ported, left)
        ] == [True, False]

    return [one for one in recording.others if not is_ported(one.function.partition("::")[2])]


def _why_absent(variable: str | Unported, layout: Layout, top: Workspace) -> Note:
    if isinstance(variable, Unported):
        return variable.why or note("migration.left_out.unused")
    if variable in top.partial:
        return note("migration.left_out.partial")
    owner = layout.program.owners[variable]
    code = "local" if owner in layout.main else "unused" if owner.follows_data else "depends"
    return note(f"migration.left_out.{code}")
