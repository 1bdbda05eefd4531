"""The validation report: what its template is given."""

import hashlib

from parity.evidence.manifest import Manifest
from parity.evidence.record import Evidence
from parity.reporting.figures import Figures
from parity.reporting.methods import settings
from parity.reporting.validation import chart, front, labels, results
from parity.reporting.validation import deviation_tables as deviations
from parity.reporting.validation import drift_tables as drift
from parity.reporting.validation import overview as summary
from parity.reporting.validation.call_checks import findings_of
from parity.reporting.validation.pairs import Pairs
from parity.reporting.validation.scripts import printed_scripts
from parity.reporting.validation.side_by_side import side_by_side
from parity.reporting.validation.tables import Tables
from parity.reporting.words import Words

# Past this many rows, results are summarised by procedure, as a suite's always are.
_MAX_ROWS_IN_FULL = 400


def context(
    evidence: Evidence,
    words: Words,
    figures: Figures,
    manifest: Manifest | None = None,
    evidence_sha256: str | None = None,
) -> dict[str, object]:
    """`evidence_sha256` is that of the stored file, which `evidence` may be dressed anew from."""
    record = evidence.validation
    shared: dict[str, object] = {
        "record": record,
        "manifest": manifest,
        "evidence_sha256": evidence_sha256 or hashlib.sha256(evidence.to_json()).hexdigest(),
    }
    if record is None:
        return shared
    findings = findings_of(record)
    names = labels.Labels(record, words)
    drawing = chart.chart(findings, words, figures, by_stage=evidence.kind == "run")
    stages = results.stages(findings, names) if drawing and evidence.kind != "suite" else []
    brief = not 0 < sum(one.rows for one in stages) <= _MAX_ROWS_IN_FULL
    return shared | {
        "label": names,
        "front": front.front_page(record, findings, names),
        "pairs": evidence.pairing and Pairs(evidence.pairing, words),
        "chart": drawing,
        "stages": [] if brief else stages,
        "summary": summary.summary(record, findings, names) if brief else None,
        "rotated": summary.rotated(record),
        "deviations": deviations.deviations(record),
        "side_by_side": [] if evidence.kind == "suite" else side_by_side(record, names),
        "settings": settings(evidence),
        "tables": Tables(evidence, record, names),
        "printed_scripts": printed_scripts(evidence),
        "changes": record.drift and drift.drift_tables(record.drift, names),
    }
