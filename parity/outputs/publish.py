"""The evidence and its reports, as files."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from parity.evidence.manifest import MANIFEST, Entry, Manifest
from parity.evidence.record import Evidence, parse_evidence
from parity.outputs.summary import markdown_summary
from parity.progress import SILENT, Progress
from parity.reporting.pdf import PdfUnavailable, render_pdf
from parity.reporting.render import render_html

EVIDENCE = "evidence.json"


def report_files(*reports: str) -> list[str]:
    return [f"{report}.{kind}" for report in reports for kind in ("html", "pdf")]


def reports_of(evidence: Evidence) -> list[str]:
    return ["screening"] * bool(evidence.screening) + ["validation"] * (evidence.kind != "screen")


def publish(evidence: Evidence, stage: Path, progress: Progress = SILENT) -> None:
    """Call it last: the manifest that goes into the PDFs lists what `stage` holds by then."""
    content = evidence.to_json()
    (stage / EVIDENCE).write_bytes(content)
    if evidence.validation:
        summary = markdown_summary(evidence, evidence.validation)
        (stage / "summary.md").write_text(summary, encoding="utf-8")
    # From the stored bytes, so that the reports can show nothing that the evidence lacks.
    write_reports(parse_evidence(content, EVIDENCE), content, stage, progress, {})


def write_reports(
    evidence: Evidence, content: bytes, stage: Path, progress: Progress, kept: Mapping[str, Entry]
) -> None:
    """`content` is the stored evidence, which is attached. `kept` are outputs outside `stage`."""
    digest = hashlib.sha256(content).hexdigest()
    facts = {"manifest": Manifest.of(stage).including(kept), "evidence_sha256": digest}
    pages = {}
    for report in reports_of(evidence):
        progress.step(f"Writing the {report} report")
        pages[report] = render_html(
            evidence, report, progress, **(facts if report == "validation" else {})
        )
        (stage / f"{report}.html").write_text(pages[report], encoding="utf-8")
    attachments = {EVIDENCE: content, MANIFEST: Manifest.of(stage).including(kept).to_json()}
    created = datetime.fromisoformat(evidence.created)
    try:
        for report, html in pages.items():
            progress.step(f"Laying out {report}.pdf")
            (stage / f"{report}.pdf").write_bytes(render_pdf(html, created, attachments))
    except PdfUnavailable as error:
        progress.say(str(error))
