"""One column of one block, seen as text, as numbers and as dates."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parity.tables.dates import Dates
from parity.tables.grid import Floats, Mask, mask_of
from parity.tables.numbers import ERRORS, GAPS, Mark, Spellings, number_in

_NULL = pa.scalar(None, pa.string())
_GAPS = pa.array(sorted(GAPS))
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
        text = pc.utf8_trim(self.raw.cast(pa.string()), _SPACES)
        absent = pc.is_in(text, pa.array(["", *ERRORS, *self._missing]))
        return pc.if_else(absent, _NULL, text)

    @cached_property
    def gaps(self) -> Mask:
        """The cells such as NA, which are missing values if the column holds numbers."""
        return mask_of(pc.is_in(self.text, _GAPS))

    @cached_property
    def filled(self) -> pa.Array:
        """The text, with null for the gaps too."""
        return pc.if_else(self.gaps, _NULL, self.text) if self.gaps.any() else self.text

    @cached_property
    def clean(self) -> Floats | None:
        """The values, if every cell is a number as a program writes it, or null."""
        if self.is_text:
            return _floats(self.raw)
        if pa.types.is_integer(self.raw.type) or pa.types.is_floating(self.raw.type):
            return np.asarray(self.raw.to_numpy(zero_copy_only=False), dtype=float)
        return None

    @cached_property
    def plain(self) -> Floats | None:
        """The values, if every cell is such a number or a gap."""
        return _floats(self.filled) if self.clean is None else self.clean

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(self.filled)

    @cached_property
    def dates(self) -> Dates:
        return Dates(self.filled)

    def has_point(self) -> bool:
        return self.is_text and b"." in (self.raw.buffers()[2] or pa.py_buffer(b"")).to_pybytes()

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


def _floats(text: pa.Array) -> Floats | None:
    try:
        # A cast that fails is slow, so a few cells go first.
        text[:8].cast(pa.float64())
        return np.asarray(text.cast(pa.float64()).to_numpy(zero_copy_only=False), dtype=float)
    except pa.ArrowInvalid:
        return None
