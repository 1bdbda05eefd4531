"""All that the validation report shows."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from parity.evidence.assurance import ProtocolUsed, PublishedFigure, SeededFault, Trace
from parity.evidence.checks import Check, Comparison, Outcome, worst_outcome
from parity.evidence.drift import Drift
from parity.evidence.values import Note, Record

Verdict = Literal["pass", "pass_with_deviations", "fail", "incomplete"]


def verdict_of(outcomes: Iterable[Outcome]) -> Verdict:
    """No outcome at all is `incomplete`: nothing passes by not being checked."""
    verdicts: dict[Outcome, Verdict] = {
        "differs": "fail",
        "not_checked": "incomplete",
        "known_deviation": "pass_with_deviations",
    }
    return verdicts.get(worst_outcome(outcomes), "pass")


PRINTED = "screening report"
"""How the fields start that were read back from the report's pages."""


class Reference(Record):
    """An R that was asked."""

    spec: str
    """As given to `--r`."""
    versions: dict[str, str]
    """Empty if it never started."""
    error: str | None = None
    """Why it could not be had, or how it was lost."""


class Script(Record):
    path: str
    sha256: str
    text: str


class InputSeen(Record):
    """The table as one engine held it."""

    rows: int
    columns: int
    missing_cells: int
    sha256: str
    """Of the names, the values and the places of missing cells."""


class Inputs(Record):
    python: InputSeen
    r: InputSeen | None
    sample: Note | None = None
    """Where R saw a sample of the rows: which."""
    reader: str = ""
    """The R function that read the file. Empty if R has none, and was handed Python's table."""
    from_python: list[str] = []
    """The columns that R could not read, and took from Python."""
    check: Check | None = None
    """The two tables, cell by cell. Format 1 has only their hashes."""

    @property
    def outcome(self) -> Outcome:
        if self.r is None:
            return "not_checked"
        if self.check:
            return self.check.outcome
        return "agrees" if self.python == self.r else "differs"


class Unchecked(Record):
    """Something that was delivered without being compared with R."""

    note: Note
    matters: bool = False
    """Whether a reader would take it for confirmed, so that the first pages must say it."""


class Delivery(Record):
    """What a run's verdict covers of its files and its report."""

    files: list[str]
    """Those that were read back."""
    unchecked: list[Unchecked]
    changed_by: dict[str, list[str]]
    """For each known deviation that changes a delivered number, the files that hold it."""


class ValidationRecord(Record):
    verdict: Verdict
    protocol: ProtocolUsed
    references: list[Reference]
    inputs: Inputs | None = None
    """For a run on one table."""
    traces: list[Trace]
    comparisons: list[Comparison]
    published: list[PublishedFigure]
    faults: list[SeededFault]
    drift: Drift | None = None
    scripts: list[Script]
    delivery: Delivery | None = None
    """For a run on one table."""
    source_sha256: str = ""
    """Of the Python source and the templates under test."""

    def tally(self) -> Counter[Outcome]:
        """How many checks and proofs of deviations had each outcome."""
        return Counter(outcome for one in self.comparisons for outcome in one.outcomes)
