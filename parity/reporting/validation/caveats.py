"""What must be said beside a verdict, on the first page of both reports and in the terminal."""

from collections.abc import Iterator

from parity.evidence.validation import ValidationRecord
from parity.reporting.words import Words

_MAX_NAMED = 4


def caveats(record: ValidationRecord, words: Words) -> Iterator[str]:
    if (inputs := record.inputs) and inputs.from_python:
        if inputs.reader:
            yield words("delivery.from_python", names=words.some(inputs.from_python, _MAX_NAMED))
        else:
            yield words("delivery.no_reader")
    if undetermined := _undetermined(record):
        yield words("delivery.undetermined", names=words.some(undetermined, _MAX_NAMED))
    if delivery := record.delivery:
        yield from (words(one.note) for one in delivery.unchecked if one.matters)
        for code, files in delivery.changed_by.items():
            title = words.get(f"deviation.{code}.title", code)
            yield words("delivery.changed", title=title, names=words.some(files, _MAX_NAMED))


def _undetermined(record: ValidationRecord) -> list[str]:
    """By the files that a reader has, where there are any, and otherwise by call and field."""
    found = [
        (one, field)
        for one in record.comparisons
        # A field's last check is of the number that is given. An earlier one is of `as_r`.
        for field, check in {it.rule.field if it.rule else "": it for it in one.checks}.items()
        if check.outcome == "undetermined"
    ]
    files = [field.removesuffix(" (words)") for one, field in found if ".csv" in field]
    return list(dict.fromkeys(files or [f"{one.id} {field}".strip() for one, field in found]))
