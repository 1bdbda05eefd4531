"""R's results, kept in files so that a port can be held to them without R."""

import csv
import re
import runpy
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self
from unittest.mock import patch

import numpy as np
import pandas as pd

import parity
from parity.evidence.checks import AlignmentOptions, Check, Match, Rule, Words
from parity.evidence.values import Real, Record, Table
from parity.migration.translate.literals import close, in_order, labelled_like
from parity.reporting.output.sentences import told
from parity.text_dtype import as_text
from parity.validation.diff.outputs import Diff, diff
from parity.validation.diff.worst_cell import as_table, is_numeric
from parity.validation.engines import from_python
from parity.validation.specs.registry import PROCEDURES, procedure_for

# Of a larger table of cases, such as all the distances of a long table, every nth row is kept.
_MAX_CELLS = 200_000
_NOISE = 1e-15
_TRUTHS = {"True": "TRUE", "False": "FALSE"}

Results = dict[str, list[Any]]
"""What each of the library's functions gave, in the order of the calls."""


class Recorded(Record):
    procedure: str
    versions: dict[str, str]
    rules: list[Rule]
    leeway: AlignmentOptions
    repeatability: dict[str, Real]
    steps: dict[str, int]
    outputs: dict[str, Table | Words]
    any_order: bool = False
    """Whether the cases may come in another order than R's."""
    any_signs: bool = False
    """Whether the input hangs on axes whose signs are not R's, so that it may turn."""

    @classmethod
    def of(
        cls,
        procedure: str,
        versions: Mapping[str, str],
        match: Match,
        outputs: Mapping[str, pd.DataFrame],
        leave_out: Sequence[str],
    ) -> Self:
        """By the rules with which `match` judged the same call."""
        checks = {one.rule.field: (one.rule, one) for one in match.checks if one.rule}
        rules, steps, tables = [], {}, {}
        for name, table in outputs.items():
            if name in checks and name not in leave_out:
                rule = checks[name][0]
                rules.append(rule)
                steps[name] = 1 + table.size // _MAX_CELLS if rule.per_case else 1
                kept = as_table(table.iloc[:: steps[name]], rule.per_case)
                tables[name] = Table.of(kept) if is_numeric(kept) else Words.of(kept)
        return cls(
            procedure=procedure,
            versions=dict(versions),
            rules=rules,
            leeway=match.leeway,
            repeatability={
                k: one.repeatability for k, (_, one) in checks.items() if one.repeatability
            },
            steps=steps,
            outputs=tables,
        )

    @property
    def tolerance(self) -> float:
        return max(rule.limit for rule in self.rules)

    def after(self, tolerance: float) -> Self:
        """For a call on an earlier result, which is only as exact as the step that made it."""
        rules = [
            rule.model_copy(update={"limit": tolerance, "tolerance": "earlier result"})
            if 0 < rule.limit < tolerance
            else rule
            for rule in self.rules
        ]
        # The centre of centred data is nothing but rounding, and so has no scale of its own.
        tables = {k: one.frame() for k, one in self.outputs.items() if isinstance(one, Table)}
        sizes = {k: np.nanmax(one.abs().to_numpy(float), initial=0) for k, one in tables.items()}
        noise = _NOISE * max(filter(np.isfinite, sizes.values()), default=0)
        rules = [
            rule.model_copy(update={"scale": "cell"})
            if sizes.get(rule.field, np.inf) < noise
            else rule
            for rule in rules
        ]
        return self.model_copy(update={"rules": rules})

    def failures(self, result: Any) -> list[Check]:
        return [check for check in self.compared(result).checks if check.outcome == "differs"]

    def compared(self, result: Any) -> Diff:
        given = from_python(procedure_for(self.procedure), result).outputs
        ours = {
            rule.field: as_table(given[rule.field].iloc[:: self.steps[rule.field]], rule.per_case)
            for rule in self.rules
            if rule.field in given
        }
        theirs = labelled_like(ours, {name: table.frame() for name, table in self.outputs.items()})
        for name in (rule.field for rule in self.rules if rule.per_case and self.any_order):
            for tables in (ours, theirs):
                tables[name] = as_table(in_order(tables[name]), per_case=True)
        for name in ours if self.any_signs else ():
            ours[name] = _turned(ours[name], theirs[name])
        return diff(self.rules, ours, theirs, self.leeway, self.repeatability)


def _turned(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """With one sign for each row and one for each column, as near to R's as they bring it."""
    if ours.empty or ours.shape != theirs.shape or not (is_numeric(ours) and is_numeric(theirs)):
        return ours
    products = np.nan_to_num(ours.to_numpy(float) * theirs.to_numpy(float))
    rows = np.where(products @ np.where(products[0] < 0, -1, 1) < 0, -1, 1)
    return ours * np.outer(rows, np.where(rows @ products < 0, -1, 1))


def assert_as_recorded(result: object, path: str | PathLike[str]) -> None:
    """Assert that every field of a result is within its tolerance of what R gave.

    The tests that `parity migrate` writes call this. It needs no R.

    Parameters
    ----------
    result : object
        What the port computed.
    path : str or path
        A file from the port's `recorded` folder, with R's values and the tolerances.

    Returns
    -------
    None

    Raises
    ------
    AssertionError
        If a field differs. The message gives the worst cell of each such field.

    References
    ----------
    The manual's page on migration describes the recorded files.

    Examples
    --------
    >>> import json, tempfile
    >>> import parity
    >>> in_r = {"rows": ["1"], "columns": ["1"], "values": [[0.5]]}
    >>> rule = {"field": "correlation", "tolerance": "correlation", "limit": 1e-12}
    >>> record = {"procedure": "cor", "versions": {"R": "4.5.1"}, "rules": [rule], "leeway": {}}
    >>> record |= {"repeatability": {}, "steps": {"correlation": 1}}
    >>> record |= {"outputs": {"correlation": in_r}}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "r.json").write_text(json.dumps(record))
    ...     assert_as_recorded(parity.cor([1, 2, 3], [1, 3, 2]), Path(folder, "r.json"))
    """
    __tracebackhide__ = True
    recorded = Recorded.model_validate_json(Path(path).read_bytes())
    if failures := recorded.failures(result):
        heading = f"This is not what R {recorded.versions['R']} gave:"
        raise AssertionError("\n".join([heading, *map(told, failures)]))


class watched:
    """Stands in for the library, and keeps the result of every call."""

    def __init__(self, results: Results) -> None:
        self._results = results

    def __getattr__(self, name: str) -> Callable[..., Any]:
        function = getattr(parity, name)

        def call(*arguments: Any, **options: Any) -> Any:
            self._results[name].append(result := function(*arguments, **options))
            return result

        return call


class PortRun(dict[str, Any]):
    """A port's variables after it has run, with the results of all its calls."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.results: Results = defaultdict(list)
        output, library = Path(path).parent / "output", watched(self.results)
        before = {file: file.stat().st_mtime_ns for file in output.glob("*")}
        names = {one.python.__name__ for one in PROCEDURES.values() if "::" in one.r_name}
        with patch.multiple(parity, **{name: getattr(library, name) for name in names}):
            super().__init__(runpy.run_path(str(path), run_name="__main__"))
        self.files = {
            file.name: file
            for file in output.glob("*")
            if file.stat().st_mtime_ns != before.get(file)
        }

    def assert_calls(self, path: str | PathLike[str]) -> None:
        """For calls in a loop or a function: each of R's results is among ours, in their order."""
        __tracebackhide__ = True
        records = list(map(Recorded.model_validate_json, Path(path).read_bytes().splitlines()))
        results = self.results[procedure_for(records[0].procedure).python.__name__]
        if (at := first_unmatched(records, results)) is not None:
            nearest = min((records[at].failures(one) for one in results), key=len, default=[])
            heading = f"No call gave what R {records[at].versions['R']} gave in call {at + 1}:"
            raise AssertionError("\n".join([heading, *map(told, nearest)]))

    def assert_file(self, path: str | PathLike[str], tolerance: float, **allowances: bool) -> None:
        """The port has written a file like R's at `path`, as `file_mismatch` judges."""
        __tracebackhide__ = True
        if (name := Path(path).name) not in self.files:
            raise AssertionError(f"The port did not write {name}.")
        if mismatch := file_mismatch(self.files[name], Path(path), tolerance, **allowances):
            raise AssertionError(f"{name} is not what R wrote: {mismatch}")


def first_unmatched(records: Sequence[Recorded], results: Sequence[Any]) -> int | None:
    left = iter(results)
    for at, record in enumerate(records):
        if all(record.failures(result) for result in left):
            return at
    return None


def file_mismatch(
    ours: Path, theirs: Path, tolerance: float, reflected: bool = False, any_order: bool = False
) -> str | None:
    """Cell by cell: text exactly, and numbers to the tolerance. Quotation marks do not count.

    `reflected`: a whole column may have the other sign. `any_order`: of the lines.
    """
    is_workbook = theirs.read_bytes()[:4] == b"PK\x03\x04"
    mine, other = (_workbook(one) if is_workbook else _cells(one, theirs) for one in (ours, theirs))
    if mine.shape != other.shape:
        return "it has {} lines of {} cells, and R's has {} of {}.".format(
            *mine.shape, *other.shape
        )
    if any_order:
        mine, other = (
            in_order(one.apply(_numbers)).reset_index(drop=True) for one in (mine, other)
        )
    for at in range(other.shape[1]):
        cells = [as_text(one.iloc[:, at]).replace(_TRUTHS) for one in (mine, other)]
        a, b = (pd.to_numeric(one.str.replace(",", "."), errors="coerce") for one in cells)
        numbers = [np.asarray(one, dtype=float)[:, None] for one in (a, b)]
        is_close = close(numbers[0], numbers[1], tolerance, reflected)
        if not (is_close and cells[0][b.isna()].equals(cells[1][b.isna()])):
            return f"column {at + 1} differs."
    return None


def _numbers(cells: "pd.Series[str]") -> "pd.Series[Any]":
    """Written alike, so that they sort alike."""
    numbers = pd.to_numeric(cells, errors="coerce")
    return numbers.map("{:.12e}".format).where(numbers.notna(), cells)


def _workbook(path: Path) -> pd.DataFrame:
    return pd.read_excel(path, header=None, dtype=str, engine="calamine").fillna("")


def _cells(path: Path, model: Path) -> pd.DataFrame:
    """Bytes are compared as they are, so the encoding must be R's too."""
    bare = re.sub(r'"[^"]*"', "", model.read_text("latin-1").partition("\n")[0])
    separator = next((one for one in "\t;,| " if one in bare), "\t")
    with path.open(encoding="latin-1", newline="") as file:
        rows = list(csv.reader(file, delimiter=separator))
    width = max(map(len, rows), default=0)
    # `write.table` gives the row names no heading.
    return pd.DataFrame([["(none)"] * (width - len(row)) + row for row in rows], dtype=str)
