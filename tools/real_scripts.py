"""Tally how other people's R scripts migrate. docs/running-scripts.md has the method.

    python tools/real_scripts.py FOLDER [--qualify] [--changed] [--only NAME]... [--keep DIR]

FOLDER has a folder for each project, and `scripts.txt` with the path of one script on each line.
Each script is really run, in a copy of its project: read it first. No PDF is printed.

--qualify runs the scripts in plain R instead, and turns the lines of those whose statistical calls
do not work there into comments. --changed also holds each port to R on other rows of its files.
"""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
import time
import warnings
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import openpyxl

from parity.evidence.migration import MigrationRecord
from parity.migration.migrate import port
from parity.migration.recorded import PortRun, Recorded, first_unmatched
from parity.migration.trace.execution import RunOptions, run_script
from parity.migration.trace.script import read_script
from parity.migration.translate.arguments import mirrors
from parity.rbridge.installations import DEFAULT, add_packages, added_library, obtain
from parity.rbridge.session import RSession
from parity.validation.specs.registry import procedure_for
from parity.validation.validation_run import ValidationRun

LISTING = "scripts.txt"
TIME_LIMIT = 600
EVERY = 9
TEXT_FILES = (".csv", ".tsv", ".txt", ".dat", ".data")
LOADS = re.compile(r"""^[^#\n]*?(?:\b(?:library|require) ?\(["']?([\w.]+)["']?\)|\b([\w.]+)::)""")


@dataclass(frozen=True)
class Outcome:
    status: int
    record: MigrationRecord
    findings: list[str]
    out: Path

    @property
    def follows(self) -> bool:
        return all(call.follows_data is not False for call in self.record.calls)


def copied(folder: Path, script: Path, work: Path) -> Path:
    shutil.rmtree(work, ignore_errors=True)
    shutil.copytree(folder / script.parts[0], work / "project")
    (work / "project" / ".here").touch()
    return work.joinpath("project", *script.parts[1:])


def failures_in_r(folder: Path, script: Path, work: Path) -> list[str]:
    """A package that R lacks is installed if conda-forge has it, and the script is run again."""
    lines = read_script(folder / script).lines
    wanted = {found[1] or found[2] for found in map(LOADS.match, lines) if found}
    environment = {**obtain().environment, "R_LIBS": str(added_library(DEFAULT))}
    environment |= {"HOME": str(work), "LANG": "C.UTF-8", "LC_ALL": "C.UTF-8"}
    names = sorted({name.partition("::")[2] for name in mirrors()} | {"pca"})
    while True:
        add_packages(DEFAULT, wanted)
        path = copied(folder, script, work)
        (work / "code").write_text("\n".join(lines), encoding="utf-8")
        driver = Path(__file__).with_suffix(".R").absolute()
        done = subprocess.run(
            ["Rscript", "--vanilla", driver, work / "code", work / "project", *names],
            cwd=path.parent,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIME_LIMIT,
            check=False,
        )
        said = done.stdout.decode(errors="replace")
        lacking = set(re.findall(r"^#lacking (\S+)", said, re.MULTILINE))
        add_packages(DEFAULT, lacking - wanted)
        if not any((added_library(DEFAULT) / name).is_dir() for name in lacking - wanted):
            break
        wanted |= lacking
    failures = re.findall(r"^#failed (.*)", said, re.MULTILINE)
    if not said.rstrip().endswith("#end"):
        raise RuntimeError(f"R did not come to the end of {script}. Judge it by reading.")
    return [*failures[:2], f"R lacks: {sorted(lacking)}"] if failures and lacking else failures[:2]


def migrated(path: Path, work: Path) -> Outcome:
    script, run, out = read_script(path), ValidationRun("migrate"), work / "out"
    out.mkdir()
    with tempfile.TemporaryDirectory() as scratch, RSession(obtain()) as reader:
        options = RunOptions(TIME_LIMIT)
        recording = run_script(script, obtain(), reader, Path(scratch), mirrors(), options)
        record = port(script, recording, reader, run, Path(scratch), out)
    evidence = run.evidence("", migration=record)
    (out / "evidence.json").write_bytes(evidence.to_json())
    assert evidence.validation is not None
    status = {"fail": 1, "incomplete": 3}.get(evidence.validation.verdict, 0)
    findings = [f"{one.place}: {one.note.text}" for one in record.omissions()] if status else []
    findings += [f"{one.id} differs" for one in run.comparisons if one.outcome == "differs"]
    findings += [f"saved: {one.source}" for one in record.inputs if one.is_fixed]
    fixed = [f"{one.place.line}" for one in record.calls if one.follows_data is False]
    findings += [f"would not follow: {', '.join(dict.fromkeys(fixed))}"] if fixed else []
    return Outcome(status, record, findings, out)


def change_rows(file: Path) -> bool:
    """Drops every ninth row, and moves the second to the end. A small table may be a matrix."""
    if file.suffix.lower() == ".xlsx":
        book = openpyxl.load_workbook(file, data_only=True)
        for sheet in book:
            for row in reversed(range(EVERY, sheet.max_row, EVERY)):
                sheet.delete_rows(row)
        book.save(file)
        return True
    lines = file.read_bytes().splitlines()
    if file.suffix.lower() not in TEXT_FILES or len(lines) < 2 * EVERY:
        return False
    rows = [line for at, line in enumerate(lines, 1) if at % EVERY and line.strip()]
    file.write_bytes(b"\n".join([*rows[:2], *rows[3:], rows[2], b""]))
    return True


def on_other_rows(first: Outcome, path: Path, work: Path) -> str:
    """The first port gets the files of a second migration, and must give that one's results."""
    names = {Path(one.path).name for one in first.record.inputs if one.kind == "copied"}
    files = [file for file in (work / "project").rglob("*") if file.name in names]
    if not list(filter(change_rows, files)):
        return "no file to change"
    second = migrated(path, work)
    if second.status == 1:
        return f"DIFFERS in the second migration: {second.findings[:2]}"
    if second.status or any(one.status == "refused" for one in second.record.calls):
        return "the script fails on other rows"
    assert first.record.port is not None
    shutil.copy(first.out / first.record.port, second.out)
    try:
        with redirect_stdout(StringIO()), warnings.catch_warnings(action="ignore"):
            run = PortRun(second.out / first.record.port)
    except Exception as error:
        return f"DIFFERS: the port stops with {error!r}"
    for file in sorted(second.out.glob("recorded/*.json*")):
        records = list(map(Recorded.model_validate_json, file.read_bytes().splitlines()))
        results = run.results[procedure_for(records[0].procedure).python.__name__]
        if first_unmatched(records, results) is not None:
            return f"DIFFERS in {file.name}"
    return "as R on other rows"


def qualify(folder: Path, scripts: list[Path], work: Path) -> None:
    listing = (folder / LISTING).read_text(encoding="utf-8").splitlines()
    for script in scripts:
        try:
            failures = failures_in_r(folder, script, work / script.parts[0] / "plain")
        except (RuntimeError, subprocess.TimeoutExpired) as problem:
            print(script, "is in doubt:", str(problem)[-200:], flush=True)
            continue
        print(script, "is set aside:" if failures else "qualifies", *failures, flush=True)
        if failures:
            listing[listing.index(script.as_posix())] = f"# {script.as_posix()}: {failures}"
    (folder / LISTING).write_text("\n".join([*listing, ""]), encoding="utf-8")


def tally(folder: Path, scripts: list[Path], work: Path, changed: bool) -> None:
    counts: Counter[str] = Counter(scripts=len(scripts))
    for script in scripts:
        start, own = time.monotonic(), work / script.parts[0]
        try:
            first = migrated(copied(folder, script, own / "first"), own / "first")
        except Exception as error:
            print(f"{script}: CRASHED with {error!r}", flush=True)
            continue
        told = [f"exit {first.status}", f"{len(first.record.calls)} calls"]
        if not first.status:
            told.append("follows" if first.follows else "does not follow")
            if changed and first.follows:
                told.append(on_other_rows(first, copied(folder, script, own / "new"), own / "new"))
        counts.update(one.partition(" in ")[0].partition(":")[0] for one in [told[0], *told[2:]])
        print(f"{script}: {', '.join(told)} ({time.monotonic() - start:.0f} s)")
        print("".join(f"    {one[:200]}\n" for one in first.findings[:8]), end="", flush=True)
    print(dict(counts))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--qualify", action="store_true")
    parser.add_argument("--changed", action="store_true")
    parser.add_argument("--only", action="append", help="A project's folder.")
    parser.add_argument("--keep", type=Path, help="Where to leave the ports.")
    given = parser.parse_args()
    lines = (given.folder / LISTING).read_text(encoding="utf-8").splitlines()
    scripts = [Path(line) for line in lines if line and not line.startswith("#")]
    scripts = [one for one in scripts if not given.only or one.parts[0] in given.only]
    with tempfile.TemporaryDirectory() as scratch:
        work = (given.keep or Path(scratch)).absolute()
        if given.qualify:
            qualify(given.folder, scripts, work)
        else:
            tally(given.folder, scripts, work, given.changed)


if __name__ == "__main__":
    main()
