"""Comparisons put together as the validation record."""

import hashlib
from collections.abc import Iterable, Sequence

from parity.bundled import bundled
from parity.errors import RUnavailable
from parity.evidence.checks import Comparison
from parity.evidence.validation import (
    DeclaredTolerance,
    Inputs,
    Reference,
    Script,
    ValidationRecord,
    verdict_of,
)
from parity.evidence.values import note
from parity.rbridge.session import RSession
from parity.validation.matching import BUILT_IN, Criteria


def reference_of(session: RSession) -> Reference:
    """Take it after the last call and before the session ends, so that it tells of a lost R."""
    try:
        return Reference(spec=session.spec, versions=session.versions(), error=session.lost)
    except RUnavailable as error:
        return Reference(spec=session.spec, versions={}, error=str(error))


def validation_record(
    comparisons: Sequence[Comparison],
    references: Sequence[Reference],
    scripts: Iterable[str],
    inputs: Inputs | None = None,
    criteria: Criteria = BUILT_IN,
) -> ValidationRecord:
    outcomes = [comparison.outcome for comparison in comparisons]
    if any(reference.error for reference in references):
        outcomes.append("not_checked")
    return ValidationRecord(
        verdict=verdict_of(outcomes),
        references=list(references),
        tolerances=[
            DeclaredTolerance(name=name, value=value, reason=note(f"tolerance.{name}"))
            for name, value in criteria.tolerances.items()
        ],
        inputs=inputs,
        comparisons=list(comparisons),
        scripts=[_script(path) for path in sorted(scripts)],
    )


def _script(path: str) -> Script:
    content = (bundled("r_scripts") / path).read_bytes()
    return Script(path=path, sha256=hashlib.sha256(content).hexdigest(), text=content.decode())
