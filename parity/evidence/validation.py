"""All that the validation report shows."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from parity.evidence.assurance import ProtocolUsed, PublishedFigure, SeededFault, Trace
from parity.evidence.checks import Comparison, Outcome, worst_outcome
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

    def tally(self) -> Counter[Outcome]:
        """How many checks and proofs of deviations had each outcome."""
        return Counter(outcome for one in self.comparisons for outcome in one.outcomes)
