"""Running the Python script in a process of its own, and collecting what it left."""

import hashlib
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parity.errors import InputError
from parity.evidence.migration import Place, Remark
from parity.evidence.pairing import ScriptRun
from parity.evidence.values import Note, note
from parity.pairing.results.files import hashes, sha256_of, shown_name, written_file
from parity.pairing.results.part_names import without_labels
from parity.pairing.results.result import Left, Origin, names_in, result_of

_RUNNER = Path(__file__).parents[1] / "runner" / "run.py"
_DATA = (".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".feather", ".sav", ".dta", ".sas7bdat")
_NOTHING: dict[str, Any] = {
    **{part: {} for part in ("objects", "expressions", "lines", "written", "environment")},
    "read": [],
    "failure": None,
}


@dataclass(frozen=True)
class PythonScript:
    path: Path
    sha256: str
    interpreter: str


@dataclass(frozen=True)
class LeftInPython(Left):
    overwrites: Collection[Path]
    """Where it meant to write, without having read what was there."""


def python_script(path: Path, interpreter: str | None) -> PythonScript:
    """Refuses what cannot be run, before R has done any work."""
    if path.suffix.lower() == ".ipynb":
        raise InputError(
            f"{path} is a notebook. Save it as a script: jupyter nbconvert --to script"
        )
    try:
        sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. Give a Python script."
        ) from None
    found = shutil.which(interpreter) if interpreter else sys.executable
    if found is None:
        raise InputError(
            f"--python {interpreter} is not a program. Give the interpreter itself, such as "
            ".venv/bin/python."
        )
    # Not resolved: a virtual environment's interpreter is a link to one outside it.
    return PythonScript(path.resolve(), sha256, str(Path(found).absolute()))


def run_python(
    script: PythonScript,
    scratch: Path,
    wanted: Collection[str],
    expressions: Sequence[str],
    hidden: Collection[Path],
    text_tables: Collection[str],
    time_limit: float,
) -> LeftInPython:
    """`wanted` are R's variables, and `text_tables` the file names under which R wrote tables."""
    request = {
        "script": str(script.path),
        "wanted": [name.replace(".", "_").strip("_").casefold() for name in wanted],
        "expressions": list(expressions),
        "hidden": [str(path) for path in hidden],
    }
    (scratch / "request.json").write_text(json.dumps(request), encoding="utf-8")
    lost = _run(script.interpreter, scratch, time_limit)
    answer = _NOTHING if lost else pickle.loads((scratch / "answer.pickle").read_bytes())
    name, home = script.path.name, script.path.parent

    def origin(line: int | None) -> Origin:
        return Origin(Place(file=name, line=line) if line else None, line or 0)

    lines, files = answer["lines"], {}
    for meant, (aside, line) in answer["written"].items():
        shown = shown_name(Path(meant), home)
        shown = f"{Path(meant).parent.name}/{shown}" if shown in files else shown
        if Path(aside).is_file():
            is_table = Path(meant).name.casefold() in text_tables
            files[shown] = written_file(shown, Path(aside), origin(line), is_table)
    stop = Remark(place=None, note=lost) if lost else None
    if failure := answer["failure"]:
        why = note("pairing.stopped.error", message=failure["message"])
        stop = Remark(place=origin(failure["line"]).place, note=why)
    read = [Path(one) for one in answer["read"]]
    # Beyond its own folder, a script's libraries read fonts and settings.
    data = [one for one in read if one.is_relative_to(home) or one.suffix.lower() in _DATA]
    run = ScriptRun(
        script=name,
        sha256=script.sha256,
        environment=answer["environment"],
        environment_sha256=sha256_of(answer["environment"]),
        reads=hashes(((one, one) for one in data), home),
        stop=stop,
    )
    objects = {
        key: result_of(key, given, "Python", origin(lines.get(key)))
        for key, given in answer["objects"].items()
        if given is not None
    }
    objects = without_labels(objects, "Python")
    evaluated = {
        text: given.get("error")
        or result_of(
            text, given, "Python", origin(max((lines.get(k, 0) for k in names_in(text)), default=0))
        )
        for text, given in answer["expressions"].items()
        if given is not None
    }
    return LeftInPython(run, objects, files, evaluated, {*map(Path, answer["written"])} - {*read})


def _run(interpreter: str, scratch: Path, time_limit: float) -> Note | None:
    """Gives the reason if it left no answer."""
    (temporary := scratch / "tmp").mkdir()
    environment = {**os.environ, "MPLBACKEND": "agg", "TMPDIR": str(temporary)}
    with (scratch / "log").open("w+b") as log:
        try:
            process = subprocess.Popen(
                [interpreter, _RUNNER, scratch],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            return note("pairing.stopped.lost", status=error.errno or 0, message=str(error))
        try:
            process.wait(time_limit)
        except subprocess.TimeoutExpired:
            return note("pairing.stopped.late", seconds=time_limit)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        if process.returncode == 0 and (scratch / "answer.pickle").exists():
            return None
        log.seek(0)
        last = log.read().decode(errors="replace").strip().rpartition("\n")[2]
    return note("pairing.stopped.lost", status=process.returncode, message=last[:300])
