"""One column of one block, seen as text, as numbers and as dates."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parity.stats.inputs import Floats
from parity.tables.parsing.dates import Dates
from parity.tables.parsing.number_spellings import (
    ALWAYS_MISSING,
    MISSING_WORDS,
    Mark,
    Spellings,
    characters_of,
    number_in,
)

_NULL = pa.scalar(None, pa.string())
_EMPTY, _NA, _NAN = pa.scalar(""), pa.scalar("NA"), pa.scalar(np.nan)
_NA_WORDS = pa.array(sorted(MISSING_WORDS))
_SPACES = " \t\r\n\x00\x0b\x0c\x1a\u00a0\u200b\u202f\u3000\ufeff"
# Past this, a float no longer holds every whole number.
EXACT_INTEGERS = 2**53


class Cells:
    def __init__(self, raw: pa.Array, missing: Sequence[str]) -> None:
        self.raw = _usual_type(raw)
        self.is_text = pa.types.is_string(self.raw.type)
        self._missing = missing
        self._numbers: dict[Mark, Floats] = {}

    @cached_property
    def text(self) -> pa.Array:
        """Trimmed, and null where a cell is empty, a spreadsheet's error or a code for missing."""
        absent = pa.array(["", *ALWAYS_MISSING, *self._missing])
        return _nulled(self._trimmed, pc.is_in(self._trimmed, absent))

    @cached_property
    def _trimmed(self) -> pa.Array:
        return pc.utf8_trim(self.raw.cast(pa.string()), _SPACES)

    @cached_property
    def filled(self) -> pa.Array:
        """The text, with null too for the likes of NA, which are missing among numbers."""
        if self._clean is not None and self.is_text:
            return self._bare
        return _nulled(self.text, pc.is_in(self.text, _NA_WORDS))

    def na_words(self) -> list[str]:
        """Which of the likes of NA there are."""
        if not self.is_text or self.filled.null_count == self.raw.null_count:
            return []
        text = self._trimmed if self._clean is None else self.raw
        found = text.filter(self.filled.is_null()).unique().to_pylist()
        return [cell for cell in found if cell and cell not in self._missing]

    @cached_property
    def plain(self) -> Floats | None:
        """The values, if every cell is missing or a number as a program writes it."""
        return _floats(self.filled) if self._clean is None else self._clean

    @cached_property
    def _clean(self) -> Floats | None:
        """The same, for cells that need no trimming: most of any large file."""
        if self.is_text:
            return _floats(self._bare)
        if pa.types.is_integer(self.raw.type) or pa.types.is_floating(self.raw.type):
            return _with_nan(self.raw)
        return None

    @cached_property
    def _bare(self) -> pa.Array:
        absent = pc.equal(self.raw, _EMPTY)
        if b"N" in characters_of(self.raw):
            absent = pc.or_(absent, pc.equal(self.raw, _NA))
        return _nulled(self.raw, absent)

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(self.filled)

    @cached_property
    def dates(self) -> Dates:
        return Dates(self.filled)

    def has_point(self) -> bool:
        return self.is_text and b"." in characters_of(self.raw)

    def numbers(self, mark: Mark) -> Floats:
        """NaN wherever a cell is not a number under this decimal mark."""
        if mark not in self._numbers:
            values = self.plain
            if values is None or (mark == "," and self.has_point()):
                values = self.spellings.numbers(mark)
            if self._missing:
                codes = [number_in(code, mark) for code in self._missing]
                values = np.where(np.isin(values, codes), np.nan, values)
            self._numbers[mark] = values
        return self._numbers[mark]


def _usual_type(raw: pa.Array) -> pa.Array:
    """Text, unless the cells are dates, categories, or numbers that a float holds."""
    if pa.types.is_integer(raw.type):
        extremes = pc.min_max(raw).as_py().values()
        if all(abs(value or 0) < EXACT_INTEGERS for value in extremes):
            return raw
    kept = (pa.types.is_floating, pa.types.is_timestamp, pa.types.is_date, pa.types.is_dictionary)
    if pa.types.is_string(raw.type) or any(is_kind(raw.type) for is_kind in kept):
        return raw
    if pa.types.is_duration(raw.type):
        return pa.array(raw.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))
    return raw.cast(pa.string())


def _nulled(text: pa.Array, absent: pa.Array) -> pa.Array:
    return pc.if_else(absent, _NULL, text) if absent.true_count else text


def _floats(text: pa.Array) -> Floats | None:
    try:
        # A cast that fails is slow, so a few cells go first.
        text[:8].cast(pa.float64())
        return _with_nan(text)
    except pa.ArrowInvalid:
        return None


def _with_nan(numbers: pa.Array) -> Floats:
    # Left to `to_numpy`, filling the nulls takes ten times as long.
    return np.asarray(numbers.cast(pa.float64()).fill_null(_NAN).to_numpy())
