"""One run of the suite."""

from collections.abc import Sequence
from pathlib import Path

from parity.evidence.record import Evidence
from parity.progress import Progress
from parity.reporting.branding import load_logo
from parity.suite.additions import Additions
from parity.suite.agreement import AGREEMENT, agreement_page
from parity.suite.own_cases import own_cases
from parity.suite.panel import Panel
from parity.suite.plan import Selection, built_in_cases
from parity.validation.ledger import Ledger


def run_suite(
    stage: Path,
    progress: Progress,
    *,
    additions: Additions,
    selection: Selection,
    ledger: Ledger,
    specs: Sequence[str],
    time_limit: float,
    command: str,
) -> Evidence:
    progress.step("Reading your data sets")
    own = [case for data in additions.data for case in own_cases(data, selection)]
    with Panel(specs, ledger, time_limit, progress) as panel:
        panel.start()
        built_in = built_in_cases(panel.public_data(), selection) if additions.built_in else []
        panel.examine([*built_in, *own])
    report = additions.report
    logo = load_logo(Path(report.logo)) if report.logo else None
    evidence = ledger.evidence(command, presentation=report, logo=logo)
    assert evidence.validation is not None
    (stage / AGREEMENT).write_text(agreement_page(evidence, evidence.validation), encoding="utf-8")
    return evidence
