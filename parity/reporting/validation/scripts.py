"""The R scripts of a record. All are listed and attached; only the main one is printed."""

from parity.evidence.record import Evidence
from parity.evidence.validation import Script

_MAIN = "screening/project.R"


def printed_scripts(evidence: Evidence) -> list[Script]:
    return [one for one in _scripts(evidence) if evidence.kind == "run" and one.path == _MAIN]


def script_attachments(evidence: Evidence) -> dict[str, bytes]:
    """An attachment's name can hold no folder."""
    return {one.path.replace("/", "-"): one.text.encode() for one in _scripts(evidence)}


def _scripts(evidence: Evidence) -> list[Script]:
    return evidence.validation.scripts if evidence.validation else []
