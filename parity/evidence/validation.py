"""All that the validation report shows."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from parity.evidence.checks import Comparison, Outcome, worst_outcome
from parity.evidence.values import Note, Real, Record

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


class DeclaredTolerance(Record):
    name: str
    value: Real
    reason: Note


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


class ValidationRecord(Record):
    verdict: Verdict
    references: list[Reference]
    tolerances: list[DeclaredTolerance]
    inputs: Inputs | None = None
    """For a run on one table."""
    comparisons: list[Comparison]
    scripts: list[Script]

    def tally(self) -> Counter[Outcome]:
        """How many checks and proofs of deviations had each outcome."""
        return Counter(
            part.outcome
            for comparison in self.comparisons
            for part in (*comparison.checks, *comparison.deviations)
        )
