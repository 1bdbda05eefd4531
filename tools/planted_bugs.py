"""Plant bugs in a copy of the source, one at a time, and see whether `parity run` exits 1.

    python tools/planted_bugs.py [--only WORDS]... [--jobs N]

The bugs are in planted_bugs.toml. Whether one moved a number is decided without the check, by
comparing the outputs with those of the same command without the bug.

To be quick, a process keeps its R and remembers R's answers, and of the reports it makes only the
screening's HTML, without figures. Our own modules are imported afresh for every run.
"""

import argparse
import copy
import hashlib
import html
import io
import json
import math
import os
import pickle
import re
import shutil
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any
from unittest.mock import patch

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["SOURCE_DATE_EPOCH"] = "0"

from planted_tables import write_tables
from python_calamine import CalamineWorkbook

from parity.rbridge import wire
from parity.rbridge.installations import obtain
from parity.rbridge.session import Reply, RSession

ROOT = Path(__file__).parents[1]
PLAN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
BRIEF = ["--set", "iterations=3", "--set", "bootstrap=3"]
_TOKEN = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)|(\w+)")


@dataclass(frozen=True)
class Bug:
    area: str
    what: str
    run: str
    file: str
    old: str
    new: str
    listed: str = ""
    """The part that it lies in, if the reports list that part as not checked."""


@dataclass(frozen=True)
class Ending:
    status: int
    said: str
    outputs: Mapping[str, str]
    unchecked: list[str]
    found: str = ""
    """Where the run saw a difference."""


BUGS = [Bug(area, **bug) for area, bugs in PLAN["bugs"].items() for bug in bugs]


class RememberingR(RSession):
    """No bug is planted in R's scripts, so the same request always gets the same reply."""

    def __init__(self) -> None:
        super().__init__(obtain())
        self._replies: dict[bytes, Reply] = {}

    def __exit__(self, *_: object) -> None:
        """It serves the next run too, and ends with this process."""

    def call(self, name: str, arguments: Mapping[str, object], *scripts: str) -> Reply:
        key = hashlib.sha256(pickle.dumps((name, wire.encode(arguments)))).digest()
        if key not in self._replies:
            self._replies[key] = super().call(name, arguments, *scripts)
        return copy.deepcopy(self._replies[key])


@cache
def workplace(folder: Path) -> tuple[Path, RememberingR]:
    """This process's own copy of the source, and its R."""
    source = shutil.copytree(folder / "source", folder / f"source-{os.getpid()}")
    sys.path.insert(0, str(source))
    return source, RememberingR()


@contextmanager
def planted(bug: Bug, source: Path) -> Iterator[None]:
    def write(text: str) -> None:
        file.write_text(text, encoding="utf-8")
        # Python would take an edit of the same size, in the same second, for no edit.
        Path(cache_from_source(str(file))).unlink(missing_ok=True)

    file = source / bug.file
    sound = file.read_text(encoding="utf-8")
    write(sound.replace(bug.old, bug.new))
    try:
        yield
    finally:
        write(sound)


def parity_run(folder: Path, run: str) -> Ending:
    source, r = workplace(folder)
    for name in [name for name in sys.modules if name.partition(".")[0] == "parity"]:
        del sys.modules[name]
    app = import_module("parity.cli.app")
    assert Path(app.__file__ or "").is_relative_to(source)
    table, *flags = PLAN["runs"][run].split()
    said, status = io.StringIO(), 0
    with tempfile.TemporaryDirectory(dir=folder) as out:
        with (
            patch("sys.argv", ["parity", "run", str(folder / table), "--out", out, *BRIEF, *flags]),
            patch("parity.validation.background_r.RSession", lambda *_: r),
            patch("parity.reporting.output.publish.write_reports", write_page),
            patch("parity.reporting.pdf.start_printers"),
            redirect_stdout(said),
            redirect_stderr(said),
        ):
            try:
                app.main()
            except SystemExit as ending:
                status = int(ending.code or 0)
        if not (stored := Path(out, "evidence.json")).exists():
            return Ending(status, said.getvalue(), {}, [])
        evidence = json.loads(stored.read_bytes())
        outputs = dict(delivered(Path(out)), record=json.dumps(evidence["screening"]))
    listed = [one["note"]["code"] for one in evidence["validation"]["delivery"]["unchecked"]]
    return Ending(
        status, said.getvalue(), outputs, listed, first_difference(evidence["validation"])
    )


def first_difference(validation: Mapping[str, Any]) -> str:
    matches = [match for one in validation["comparisons"] for match in one["matches"]]
    checks = [validation["inputs"]["check"], *(one for match in matches for one in match["checks"])]
    fields = [one["rule"]["field"] for one in checks if one["outcome"] == "differs" and one["rule"]]
    return f"differs in {fields[0]}" if fields else "failed otherwise"


def write_page(evidence: Any, _: bytes, stage: Path, *__: object) -> None:
    """The screening report's text, without its verdict and its run id."""
    plain = evidence.model_copy(update={"validation": None, "kind": "screen"})
    page = import_module("parity.reporting.render").render_tables(plain)
    text = re.sub(r"(?s)<(style|head)\b.*?</\1>|<[^>]*>", " ", page.replace(plain.run_id, ""))
    (stage / "screening.html").write_text(html.unescape(text).replace("−", "-"), encoding="utf-8")


def delivered(out: Path) -> Iterator[tuple[str, str]]:
    for file in sorted(out.iterdir()):
        if file.suffix == ".xlsx":
            with CalamineWorkbook.from_path(file) as book:
                read = partial(book.get_sheet_by_name, load_merged_cells=False)
                sheets = [read(name).to_python() for name in book.sheet_names]
            yield file.name, repr(sheets)
        elif file.suffix in (".csv", ".html") or file.name == "recipe.json":
            yield file.name, file.read_text(encoding="utf-8")


def is_same(before: str, now: str) -> bool:
    """The same words in the same order, and numbers that agree to six digits."""
    first, second = _TOKEN.findall(before), _TOKEN.findall(now)
    return len(first) == len(second) and all(
        word == other_word
        and math.isclose(float(number or 0), float(other or 0), rel_tol=1e-6, abs_tol=1e-9)
        for (number, word), (other, other_word) in zip(first, second, strict=True)
    )


unplanted = cache(parity_run)


def outcome(folder: Path, bug: Bug) -> tuple[str, str]:
    sound = unplanted(folder, bug.run)
    if sound.status:
        return "false alarm", sound.said
    with planted(bug, workplace(folder)[0]):
        ending = parity_run(folder, bug.run)
    if not ending.outputs:
        return "no test", ending.said
    moved = [
        name
        for name in {**sound.outputs, **ending.outputs}
        if not is_same(sound.outputs.get(name, ""), ending.outputs.get(name, ""))
    ]
    where = (
        f"exit {ending.status}; moved {', '.join(moved[:3]) or 'nothing'}{', …' * (len(moved) > 3)}"
    )
    # A bug in the comparison moves no number, but the seeded faults must expose it.
    if not moved and bug.area != "comparison":
        return "no test", "It moved nothing."
    if ending.status == 1:
        return "caught", f"{where}; {ending.found}"
    return "listed" if f"unchecked.{bug.listed}" in ending.unchecked else "missed", where


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", help="an area, a run, or words of a bug")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    bugs = [
        bug
        for bug in sorted(BUGS, key=lambda bug: bug.run)
        if any(words in (bug.area, bug.run) or words in bug.what for words in options.only or [""])
    ]
    tally: dict[str, Counter[str]] = {}
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(options.jobs) as pool:
        folder = Path(name)
        write_tables(folder)
        for part in ("parity", "reports", "r_scripts"):
            shutil.copytree(ROOT / part, folder / "source" / part)
        started = {pool.submit(outcome, folder, bug): bug for bug in bugs}
        for done in as_completed(started):
            bug, (verdict, detail) = started[done], done.result()
            tally.setdefault(bug.area, Counter())[verdict] += 1
            print(f"{verdict}: {bug.what} ({detail.strip()})", flush=True)
    total = sum(tally.values(), Counter[str]())
    for area, counts in {**tally, "all": total}.items():
        print(f"{area}: {dict(counts.most_common())}")
    sys.exit(not total or bool(total.keys() - {"caught", "listed"}))


if __name__ == "__main__":
    main()
