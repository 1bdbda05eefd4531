"""The first page: the verdict, why, and what a reader must know beside it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from parity.evidence.validation import ValidationRecord
from parity.reporting.grids import Cell
from parity.reporting.validation.call_checks import OUTCOMES, Finding, gravest_first
from parity.reporting.validation.caveats import caveats
from parity.reporting.validation.labels import Labels

_MAX_NAMED = 3


@dataclass(frozen=True)
class FrontPage:
    sentence: str
    reasons: list[str]
    """All that keeps the verdict from being a pass."""
    caveats: list[str]
    tiles: list[tuple[str, str]]
    facts: list[tuple[str, Cell]]


def front_page(record: ValidationRecord, findings: list[Finding], label: Labels) -> FrontPage:
    t, tally = label.words, record.tally()
    # A run's procedures are fixed. A suite's can be narrowed to one.
    procedures = [] if record.inputs else sorted({one.procedure for one in record.comparisons})
    answers = {
        "procedures": Cell(t.some(procedures, 6)) if procedures else None,
        "worst": _worst(findings, label),
        "decisions": _decisions(findings, label),
        "read": Cell(t("delivery.read", reader=record.inputs.reader))
        if record.inputs and record.inputs.reader
        else None,
        "covered": Cell(t("delivery.covered", count=len(record.delivery.files)))
        if record.delivery and tally["agrees"]
        else None,
        "sample": Cell(t(record.inputs.sample)) if record.inputs and record.inputs.sample else None,
        "witnesses": _witnesses(record, label),
        "baseline": label.baseline,
        "protocol": _protocol(record, label),
    }
    always = ("agrees", "differs", "not_checked")
    return FrontPage(
        sentence=t(
            f"validation.front.{record.verdict}",
            engines=[label.r(one.spec) for one in record.references] or ["R"],
            checks=t("validation.checks", count=tally.total()),
            calls=t("validation.calls", count=len(record.comparisons)),
        ),
        reasons=[*_failures(record, findings, label), *_gaps(record, label)],
        caveats=list(caveats(record, t)),
        tiles=[
            (f"{count:,}", t(f"validation.tile.{outcome}", count=count))
            for outcome in OUTCOMES
            if (count := tally[outcome]) or outcome in always
        ],
        facts=[(t(f"validation.fact.{name}"), cell) for name, cell in answers.items() if cell],
    )


def _failures(record: ValidationRecord, findings: list[Finding], label: Labels) -> Iterator[str]:
    t = label.words
    if failed := gravest_first(one for one in findings if one.check.outcome == "differs"):
        yield t("validation.why.differs", count=len(failed), names=_named(failed, label))
    proofs = [proof for one in record.comparisons for proof in one.deviations]
    for code in dict.fromkeys(one.code for one in proofs if one.outcome == "differs"):
        yield t("validation.why.unproved", title=label.deviation(code))
    if record.drift and record.drift.movements:
        sides = dict.fromkeys(one.side for one in record.drift.movements)
        names = [t(f"validation.side.{side}") for side in sides]
        yield t("validation.why.drift", count=len(record.drift.movements), sides=names)
    if record.inputs and record.inputs.outcome == "differs":
        yield label.inputs
    if missed := [one.code for one in record.faults if one.status == "missed"]:
        names = [t.get(f"fault.{code}", code) for code in missed]
        yield t("validation.why.missed", count=len(missed), names=names)
    if wrong := sum(not figure.agrees for figure in record.published):
        yield t("validation.why.published", count=wrong)


def _gaps(record: ValidationRecord, label: Labels) -> Iterator[str]:
    t = label.words
    for one in record.references:
        if one.error:
            code = "validation.why.lost" if one.versions else "validation.why.unavailable"
            yield t(code, engine=label.r(one.spec), error=one.error)
    if (
        record.inputs
        and record.inputs.r is None
        and record.inputs.check
        and record.inputs.check.remark
    ):
        yield label.inputs
    if skipped := record.tally()["not_checked"]:
        yield t("validation.why.not_checked", count=skipped)
    if not record.comparisons:
        yield t("validation.why.nothing")
    if uncovered := [one.requirement for one in record.traces if one.status == "uncovered"]:
        yield t("validation.why.uncovered", count=len(uncovered), ids=t.some(uncovered, 12))


def _named(findings: list[Finding], label: Labels) -> str:
    """One by one if they are few, and otherwise by procedure."""
    names = list(dict.fromkeys(_name(one, label) for one in findings))
    if len(names) <= _MAX_NAMED:
        return label.words.some(names)
    procedures = Counter(one.comparison.procedure for one in findings).most_common()
    return label.words.some(
        [label.words("validation.why.in", count=count, name=name) for name, count in procedures]
    )


def _name(finding: Finding, label: Labels) -> str:
    call = label.call(finding.comparison)
    if finding.field and finding.comparison.stage == "delivered":
        return finding.field  # It names its file.
    return label.words("validation.of", field=finding.field, call=call) if finding.field else call


def _worst(findings: list[Finding], label: Labels) -> Cell:
    t = label.words
    worst = max(
        (one for one in findings if one.share is not None),
        key=lambda one: one.gravity,
        default=None,
    )
    if worst is None:
        return Cell(t("validation.front.no_number"), "warn")
    if not worst.share:
        return Cell(t("validation.front.identical"))
    check = worst.check
    size = label.against(check.difference, check.tolerance)
    text = t(f"validation.front.worst_{check.outcome}", size=size, name=_name(worst, label))
    return Cell(text, "" if check.outcome == "agrees" else label.tone(check.outcome))


def _decisions(findings: list[Finding], label: Labels) -> Cell:
    t = label.words
    decisions = [one for one in findings if one.check.rule and one.check.rule.decision]
    if failed := [one for one in decisions if one.check.outcome == "differs"]:
        names = _named(failed, label)
        return Cell(t("validation.front.decisions_differ", count=len(failed), names=names), "bad")
    count = sum(one.check.outcome == "agrees" for one in decisions)
    if not count:
        return Cell(t("validation.front.no_decision"))
    # A call that R refused or never answered may have held a decision too.
    gaps = any(
        one.check.outcome == "not_checked" or (one.check.outcome == "differs" and not one.field)
        for one in findings
    )
    return Cell(t(f"validation.front.decisions_{'so_far' if gaps else 'agree'}", count=count))


def _witnesses(record: ValidationRecord, label: Labels) -> Cell:
    faults = Counter(one.status for one in record.faults)
    traces = Counter(one.status for one in record.traces)
    text = label.words(
        "validation.front.witnesses",
        met=traces["met"],
        requirements=traces.total() - traces["not_used"],
        caught=faults["caught"],
        faults=faults["caught"] + faults["missed"],
        reproduced=sum(figure.agrees for figure in record.published),
        published=len(record.published),
    )
    return Cell(text)


def _protocol(record: ValidationRecord, label: Labels) -> Cell:
    used = record.protocol
    state = "built_in" if used.built_in else "looser" if used.looser else "own"
    text = label.words(f"validation.protocol.{state}", name=used.protocol.name)
    return Cell(text, "warn" if used.looser else "")
