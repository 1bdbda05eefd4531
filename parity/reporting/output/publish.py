"""The evidence and its reports, as files."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from parity.evidence.manifest import MANIFEST, Entry, Manifest
from parity.evidence.record import EVIDENCE, Evidence, parse_evidence
from parity.progress import SILENT, Progress
from parity.reporting.output.markdown import markdown_summary
from parity.reporting.pdf import PdfUnavailable, Printer
from parity.reporting.render import draft_html
from parity.reporting.validation.scripts import script_attachments


class Unfinished(NamedTuple):
    """Evidence whose tables can be written while its pages are laid out."""

    evidence: Evidence
    write_tables: Callable[[], None]


def report_files(*reports: str) -> list[str]:
    return [f"{report}.{kind}" for report in reports for kind in ("html", "pdf")]


def reports_of(evidence: Evidence) -> list[str]:
    if evidence.application:
        return ["shift"]
    return (["screening"] if evidence.screening else []) + (
        ["validation"] if evidence.kind != "screen" else []
    )


def publish(
    evidence: Evidence,
    stage: Path,
    progress: Progress = SILENT,
    meanwhile: Callable[[], None] | None = None,
) -> None:
    """Call it last: the manifest that goes into the PDFs lists what `stage` holds by then."""
    content = evidence.to_json()
    (stage / EVIDENCE).write_bytes(content)
    if evidence.validation:
        summary = markdown_summary(evidence, evidence.validation)
        (stage / "summary.md").write_text(summary, encoding="utf-8")
    # From the stored bytes, so that the reports can show nothing that the evidence lacks.
    write_reports(parse_evidence(content, EVIDENCE), content, stage, progress, {}, meanwhile)


def write_reports(
    evidence: Evidence,
    content: bytes,
    stage: Path,
    progress: Progress,
    kept: Mapping[str, Entry],
    meanwhile: Callable[[], None] | None = None,
) -> None:
    """`content` is the stored evidence, which is attached. `kept` are outputs outside `stage`."""
    hashed: dict[str, Entry] = {}

    def manifest() -> Manifest:
        hashed.update((found := Manifest.of(stage, hashed)).files)
        return found.including(kept)

    def attachments() -> dict[str, bytes]:
        return {EVIDENCE: content, MANIFEST: manifest().to_json()}

    facts = {"manifest": manifest(), "evidence_sha256": hashlib.sha256(content).hexdigest()}
    reports = reports_of(evidence)
    with ExitStack() as stack:
        printers = {report: stack.enter_context(Printer(progress)) for report in reports}
        drafts, drawn = {}, {}
        for report, printer in printers.items():
            extras = facts if report == "validation" else {}
            drafts[report] = draft_html(evidence, report, progress, **extras)
            printer.lay_out(drafts[report][0])
        for report, (draft, figures) in drafts.items():
            html, drawn[report] = figures.drawn_into(draft, progress)
            (stage / f"{report}.html").write_text(html, encoding="utf-8")
        if meanwhile:
            meanwhile()
        progress.step("Laying out the pages")
        scripts = {it: script_attachments(evidence) if it == reports[-1] else {} for it in reports}
        for report, printer in printers.items():
            printer.paint(evidence.created, drawn[report], [EVIDENCE, MANIFEST, *scripts[report]])
        try:
            # The last PDF's manifest lists the other, so that one signature vouches for both.
            for report, printer in printers.items():
                pdf = printer.pdf(attachments() | scripts[report])
                (stage / f"{report}.pdf").write_bytes(pdf)
        except PdfUnavailable as error:
            progress.say(str(error))
    (stage / MANIFEST).write_bytes(manifest().to_json())  # So that no file is hashed again.
