"""What the shift report's template is filled with."""

from collections.abc import Iterator

from parity.evidence.application import Application, Bin, Shift
from parity.evidence.record import Evidence
from parity.reporting.figures import Figures
from parity.reporting.grids import Cell, ReportColumn, names, numbers, text
from parity.reporting.numbers import percent
from parity.reporting.words import Words

MAX_DETAILED = 12
_TONES = {"large": "bad strong", "moderate": "warn strong"}


def context(evidence: Evidence, words: Words, _: Figures) -> dict[str, object]:
    record = evidence.application
    assert record is not None
    shifts = sorted(record.shifts, key=lambda one: (one.size not in _TONES, -one.psi))
    shifted = [one for one in shifts if one.size in _TONES]
    return {
        "record": record,
        "shifted": shifted,
        "findings": list(findings(record, words)),
        "overview": _overview(shifts, words),
        "details": [(one, _bins(one, words)) for one in shifted[:MAX_DETAILED] if one.bins],
    }


def findings(record: Application, t: Words) -> Iterator[str]:
    """The gravest first. There is always one."""
    shifts = sorted(record.shifts, key=lambda one: -one.psi)
    for size in _TONES:
        if own := [f"{one.variable} ({one.psi:.2f})" for one in shifts if one.size == size]:
            yield t(f"shift.found.{size}", names=t.some(own))
    if not any(one.size in _TONES for one in shifts):
        few = any(one.size == "within_chance" for one in shifts)
        yield t("shift.found.within_chance" if few else "shift.found.none")
    for one in (one for one in shifts if one.unseen_rows):
        levels = t.some(one.unseen_levels) or t("shift.withheld")
        yield t("shift.found.unseen", name=one.variable, count=one.unseen_rows, levels=levels)
    if record.scored is not None and record.scored < record.rows:
        yield t("shift.found.unscored", count=record.rows - record.scored)
    for code, columns in (("absent", record.absent), ("added", record.added)):
        if columns:
            yield t(f"shift.found.{code}", names=t.some(columns))


def _overview(shifts: list[Shift], t: Words) -> list[ReportColumn]:
    sizes = [Cell(t(f"shift.size.{one.size}"), _TONES.get(one.size, "")) for one in shifts]
    return [
        names(t("shift.column.variable"), [one.variable for one in shifts]),
        numbers("PSI", [one.psi for one in shifts], 3),
        numbers(t("shift.column.by_chance"), [one.by_chance for one in shifts], 3),
        text(t("shift.column.size"), sizes),
        numbers(t("shift.column.missing_before"), [one.missing_before for one in shifts], percent),
        numbers(t("shift.column.missing_now"), [one.missing_now for one in shifts], percent),
        numbers(t("shift.column.outside"), [one.outside_range for one in shifts], 0),
        numbers(t("shift.column.unseen"), [one.unseen_rows for one in shifts], 0),
    ]


def _bins(shift: Shift, t: Words) -> list[ReportColumn]:
    def title(one: Bin, previous: Bin) -> str:
        if one.upper is not None:
            return f"≤ {one.upper:.7g}"
        return one.level if previous.upper is None else f"> {previous.upper:.7g}"

    bins = shift.bins
    titles = [title(one, previous) for one, previous in zip(bins, [bins[0], *bins], strict=False)]
    before, now = [one.before for one in bins], [one.now for one in bins]
    return [
        names(t("shift.column.bin"), titles),
        *(
            numbers(t(f"shift.column.{side}"), [one / max(sum(own), 1) for one in own], percent)
            for side, own in (("before", before), ("now", now))
        ),
    ]
