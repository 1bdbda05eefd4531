"""Results by stage: a row for each check, with its worst cell."""

from dataclasses import dataclass

from parity.evidence.validation import PRINTED
from parity.reporting import grids
from parity.reporting.grids import Cell, ReportColumn
from parity.reporting.numbers import ABSENT, scientific
from parity.reporting.validation.call_checks import Finding, gravest_first, grouped
from parity.reporting.validation.labels import Labels, place, stage_title, stated
from parity.reporting.words import Words

# A call with fewer checks shares a table with the other small calls of its stage.
_MIN_FOR_A_TABLE = 4


@dataclass(frozen=True)
class Results:
    calls: list[str]
    alignment: str
    columns: list[ReportColumn]


@dataclass(frozen=True)
class Stage:
    title: str
    sentence: str
    tables: list[Results]
    unanswered: list[ReportColumn]
    """Calls that gave no fields to compare."""

    @property
    def rows(self) -> int:
        return sum(len(table.columns[0].cells) for table in self.tables)


def stages(findings: list[Finding], label: Labels) -> list[Stage]:
    words = label.words
    by_stage = grouped(findings, lambda one: one.comparison.stage)
    return [
        Stage(
            title=stage_title(stage, words),
            sentence=_sentence(own, words),
            tables=_tables([one for one in own if one.field], words),
            unanswered=unanswered([one for one in own if not one.field], label),
        )
        for stage, own in by_stage.items()
    ]


def measures(findings: list[Finding], words: Words) -> list[ReportColumn]:
    """The columns that say how near each check came."""
    checks = [one.check for one in findings]
    return [
        grids.numbers(
            words("validation.column.difference"), [one.difference for one in checks], scientific
        ),
        grids.numbers(
            words("validation.column.tolerance"), [one.tolerance for one in checks], scientific
        ),
    ]


def worst_cell(finding: Finding, words: Words) -> str:
    check = finding.check
    if check.outcome == "agrees" and not check.difference:
        sort = "as_printed" if finding.field.startswith(PRINTED) else "identical"
        return words(f"validation.results.{sort}", count=check.cells)
    where = place(check.worst, words)
    if check.worst and check.worst.row.isdigit():
        row = words("validation.results.row", row=check.worst.row)
        where = place(check.worst.model_copy(update={"row": row}), words)
    return " ".join(filter(None, [words(check.remark) if check.remark else "", where]))


def both_values(findings: list[Finding], words: Words) -> ReportColumn:
    cells = [
        Cell(worst.python, aside=worst.r)
        if (worst := one.check.worst) and worst.python != worst.r
        else Cell("")
        for one in findings
    ]
    return grids.code(words("validation.column.values"), cells)


def unanswered(findings: list[Finding], label: Labels) -> list[ReportColumn]:
    """Calls without a number to compare, one row for each outcome and reason."""
    t = label.words

    def reason(finding: Finding) -> str:
        skipped = finding.check.outcome == "not_checked" and not finding.field
        return (finding.match.r.error if skipped else None) or worst_cell(finding, t)

    def kind(finding: Finding) -> tuple[str, object]:
        # R's wording of one cause varies with the numbers in it.
        cause = finding.comparison.procedure, finding.match.python.cause
        outcome = finding.check.outcome
        return outcome, cause if outcome == "both_refuse" else reason(finding)

    groups = list(grouped(findings, kind).values())
    calls, reasons = [], []
    for own in groups:
        first, *others = dict.fromkeys(label.call(one.comparison) for one in own)
        more = t("validation.results.more_calls", count=len(others)) if others else ""
        calls.append(Cell(first, aside=more))
        fields = dict.fromkeys(one.field for one in own if one.field)
        reasons.append(Cell(reason(own[0]), aside=t.some(list(fields))))
    return [
        grids.text(t("validation.column.call"), calls),
        grids.text(t("validation.column.reason"), reasons),
        grids.names(
            t("validation.column.result"), [label.state(own[0].check.outcome) for own in groups]
        ),
    ]


def _sentence(findings: list[Finding], words: Words) -> str:
    outcomes = [one.check.outcome for one in findings]
    failed, skipped = outcomes.count("differs"), outcomes.count("not_checked")
    state = "differs" if failed else "not_checked" if skipped else "passes"
    return words(
        f"validation.results.{state}", count=failed or skipped or len(outcomes), of=len(outcomes)
    )


def _tables(findings: list[Finding], words: Words) -> list[Results]:
    """A call that is made many times, as for each pair of variables, shows its worst."""
    calls = grouped(findings, lambda one: one.comparison.call)
    rows = {call: list(grouped(own, _row).values()) for call, own in calls.items()}
    tables = grouped(calls, lambda call: call if len(rows[call]) >= _MIN_FOR_A_TABLE else None)
    return [
        Results(
            [call for call in shared if call],
            _alignment([one for call in shared for one in calls[call]], words),
            _columns([row for call in shared for row in rows[call]], words, len(shared) > 1),
        )
        for shared in tables.values()
    ]


def _row(finding: Finding) -> tuple[str, str]:
    """The sheets or tables of one file share a row, as long as they agree."""
    file = finding.field.removesuffix(" (words)").partition(": ")[0]
    return finding.match.basis, file if finding.check.outcome == "agrees" else finding.field


def _is_sound_file(finding: Finding) -> bool:
    return finding.comparison.stage == "delivered" and finding.check.outcome == "agrees"


def _columns(rows: list[list[Finding]], words: Words, with_calls: bool) -> list[ReportColumn]:
    findings = [gravest_first(row)[0] for row in rows]
    corrected = {one.field for one in findings if one.match.basis == "mended"}
    fields = [
        _field(one, len(row), words, with_calls, one.field in corrected)
        for one, row in zip(findings, rows, strict=True)
    ]
    digits = [one.check.digits if one.check.difference else None for one in findings]
    columns = [
        grids.names(words("validation.column.field"), fields),
        grids.text(words("validation.column.cell"), [worst_cell(one, words) for one in findings]),
        # The names of files leave no room for both values, which matter only where they differ.
        *([] if all(map(_is_sound_file, findings)) else [both_values(findings, words)]),
        *measures(findings, words),
        grids.numbers(words("validation.column.digits"), digits, 1),
        grids.names(words("validation.column.result"), [_result(one, words) for one in findings]),
    ]
    return [one for one in columns if any(cell.text not in ("", ABSENT) for cell in one.cells)]


def _field(finding: Finding, times: int, words: Words, with_call: bool, with_basis: bool) -> Cell:
    call = finding.comparison
    notes = [call.id if call.stage == "pairs" else call.procedure] if with_call else []
    if with_basis and finding.match.basis != "default":
        notes.append(words(f"validation.basis.{finding.match.basis}"))
    if times > 2 or (times > 1 and finding.comparison.stage != "delivered"):
        notes.append(words("validation.results.worst_of", count=times))
    return Cell(_row(finding)[1], aside=words("list_separator").join(notes))


def _result(finding: Finding, words: Words) -> Cell:
    moved = finding.check.repeatability
    aside = "" if moved is None else words("validation.results.r_moves", size=moved)
    return stated(finding.check.outcome, words, aside)


def _alignment(findings: list[Finding], words: Words) -> str:
    alignments = [one.match.alignment for one in findings if one.match.alignment]
    if not alignments:
        return ""
    used = dict.fromkeys(words(f"validation.freedom.{one.freedom}") for one in alignments)
    sentences = [words("validation.results.alignment", used=list(used))]
    for freedom in dict.fromkeys(one.would_agree for one in alignments if one.would_agree):
        needed = words(f"validation.freedom.{freedom}")
        sentences.append(words("validation.results.would_agree", needed=needed))
    return words("report.sentence_gap").join(sentences)
