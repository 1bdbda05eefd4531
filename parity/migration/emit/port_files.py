"""The port, its tests and the files that they read."""

import ast
import inspect
import re
import shutil
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from parity.evidence.migration import LeftOut, Remark
from parity.migration.emit import helpers
from parity.migration.emit.formatting import WIDTH, comment, formatted
from parity.migration.emit.layout import Layout
from parity.migration.emit.program import (
    FOLDERS,
    Statement,
    draws_figure,
    identifier,
    names_in,
    numbered,
)
from parity.migration.replay import Replayed
from parity.migration.trace.script import Script

RECORDED = "recorded"
_IMPORTS = """import re
import unicodedata
import warnings
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import PIL.Image
import scipy
import parity"""
_FOLDERS = {
    "DATA": "the files that the script read",
    "SAVED": "values saved from R",
    "OUTPUT": "the files and figures that this writes",
}
_SAVE_FIGURES = """for number in plt.get_fignums():
    plt.figure(number).savefig(OUTPUT / f"figure_{number}.png", dpi=150)
plt.close("all")"""


def write_port(
    folder: Path,
    script: Script,
    layout: Layout,
    versions: Mapping[str, str],
    gaps: Sequence[Remark],
    left_out: Sequence[LeftOut],
    untested: Sequence[str],
) -> None:
    module = [_block(layout, one) for one in layout.module]
    main = "\n".join(dict.fromkeys(_delivery(layout, script, one) for one in layout.main))
    trees = [tree for one in layout.statements for tree in ast.walk(ast.parse(one.code))]
    if any(
        isinstance(one, ast.Expr) and draws_figure(one) and "OUTPUT" not in ast.dump(one)
        for one in trees
    ):
        main += f"\n\n{_SAVE_FIGURES}"
    make_folder = "OUTPUT.mkdir(exist_ok=True)"
    if any("OUTPUT" in names_in(code) for code in module):
        module.insert(0, make_folder)
    elif "OUTPUT" in names_in(main):
        main = f"{make_folder}\n{main}"
    if main:
        module.append(f"def main():\n{textwrap.indent(main, '    ')}")
        module.append('if __name__ == "__main__":\n    main()')
    mentioned = set(names_in("\n".join(module)))
    folders = "\n".join(
        f'{name} = Path(__file__).parent / "{FOLDERS[name]}"  # {meaning}'
        for name, meaning in _FOLDERS.items()
        if name in mentioned
    )
    used = [inspect.getsource(getattr(helpers, one)) for one in helpers.__all__ if one in mentioned]
    parts = [
        _docstring(script, versions, untested),
        _IMPORTS,
        folders,
        *(re.sub(r": Any| -> Any", "", one) for one in used),
        *module,
        "\n".join(_not_ported(script, gaps, left_out)),
    ]
    (folder / script.port_name).write_text(formatted("\n\n".join(parts), folder), encoding="utf-8")
    for file in [
        *filter(None, (one.file for one in layout.statements)),
        *layout.program.also_reads,
    ]:
        (folder / file).parent.mkdir(exist_ok=True)
        shutil.copyfile(layout.program.folder / file, folder / file)


def _block(layout: Layout, statement: Statement) -> str:
    lines = [line for text in statement.comments for line in comment(text)]
    return "\n".join([*lines, layout.code(statement)]).strip()


def _delivery(layout: Layout, script: Script, statement: Statement) -> str:
    code = layout.code(statement)
    if "\n" in code or any(statement.comments[1:]) or statement.place is None:
        return f"\n{_block(layout, statement)}\n"
    where = comment(f"line {statement.place.within(script.name)}")[0]
    return f"{code}  {where}" if len(code + where) < WIDTH - 8 else f"{where}\n{code}"


def _docstring(script: Script, versions: Mapping[str, str], untested: Sequence[str]) -> str:
    about = (
        f"{_in_docstring(script.name)}, ported by r-parity.\n\n"
        f"The script was run on R {versions['R']} with psych {versions['psych']}.\n"
        f"`pytest {_in_docstring(script.test_name)}` holds each result here to the one that R gave."
    )
    if untested:
        about += "\n\n" + textwrap.fill(
            f"R gets some summaries wrong that the script does not use ({', '.join(untested)}). "
            "They are right here, and the tests leave them out. as_r=True gives R's.",
            WIDTH,
        )
    return f'"""{about}\n"""'


def _not_ported(
    script: Script, gaps: Sequence[Remark], left_out: Sequence[LeftOut]
) -> Iterator[str]:
    for gap in gaps:
        yield from comment(f"NOT PORTED. {gap.place or ''}: {gap.note.text}")
    if left_out:
        yield "# Left in R. The validation report says why."
    for one in left_out:
        first, *more = comment(f"line {one.place.within(script.name)}: {one.r}")
        yield f"{first[: WIDTH - 4]} ..." if more else first


def write_tests(
    folder: Path,
    script: Script,
    layout: Layout,
    replayed: Sequence[Replayed],
    files: Mapping[str, tuple[Path, Statement]],
) -> None:
    """`files`: for each one that the port writes, R's copy and the statement."""
    blocks = [
        f'"""Holds {_in_docstring(script.port_name)} to what R gave. It needs no R."""\n\n'
        "from pathlib import Path\n\n"
        "import pytest\nfrom parity.migration.recorded import PortRun, assert_as_recorded\n\n"
        f'HERE = Path(__file__).parent\nRECORDED = HERE / "{RECORDED}"',
        '@pytest.fixture(scope="module")\ndef port():\n'
        f"    return PortRun(HERE / {script.port_name!r})",
    ]
    names: set[str] = set()

    def add(preferred: str, about: str, check: str) -> None:
        names.add(name := next(one for one in numbered(preferred) if one not in names))
        blocks.append(
            "\n".join([f"def test_{name}(port):", *comment(about, "    "), f"    {check}"])
        )

    (folder / RECORDED).mkdir()
    sites: dict[object, list[Replayed]] = {}
    for done in replayed:
        if done.statement:
            site = done.token or (done.statement, done.call.place, done.call.function)
            sites.setdefault(site, []).append(done)
    width = max(2, len(str(len(sites))))
    for number, calls in enumerate(sites.values(), 1):
        first = calls[0]
        name = (
            layout.names[first.token]
            if first.token
            else f"{first.procedure.name}_on_line_{first.call.place.line}"
        )
        file = f"{number:0{width}}_{name}.json{'' if first.token else 'l'}"
        records = [one.recorded.model_dump_json() for one in calls if one.recorded]
        (folder / RECORDED / file).write_text(
            "\n".join(records[: 1 if first.token else None]), encoding="utf-8"
        )
        check = f"assert_as_recorded(port[{name!r}], " if first.token else "port.assert_calls("
        add(name, f"{first.call.place}: {first.call.result.text}", f"{check}RECORDED / {file!r})")
    for name, (copy, statement) in files.items():
        (folder / RECORDED / "files").mkdir(exist_ok=True)
        shutil.copyfile(copy, folder / RECORDED / "files" / name)
        how = (
            f"tolerance={statement.tolerance!r}{', reflected=True' if statement.reflected else ''}"
        )
        how += ", any_order=True" if statement.shuffled else ""
        add(identifier(name), "", f"port.assert_file(RECORDED / 'files' / {name!r}, {how})")
    (folder / script.test_name).write_text(formatted("\n\n".join(blocks), folder), encoding="utf-8")


def _in_docstring(text: str) -> str:
    return repr(text)[1:-1].replace('"', r"\"")
