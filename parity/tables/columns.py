"""What a column holds, decided from its tally, and how its cells become values."""

import json
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from parity.errors import InputError
from parity.tables.cells import EXACT_INTEGERS, Cells
from parity.tables.grid import Grid, listed, mask_of, place, quoted
from parity.tables.levels import gaps_among, usual_spellings
from parity.tables.numbers import MARKS, Mark, is_money
from parity.tables.options import ReadOptions
from parity.tables.tally import MOST_CODES, Cell, Tally

# Words that stand for a quantity: to call them missing would lose one end of a scale.
_QUANTITY = re.compile(
    r"(?i)\d|[零一二两三四五六七八九十无無多]|\b(no|none|nil|never|zero|one|two|three|four|five|six"
    r"|seven|eight|nine|ten|more|many|less|few|all|o|l|i)\b"
)


@dataclass(frozen=True)
class Reading:
    convert: Callable[[Cells], Any]
    choices: dict[str, list[str]] = field(default_factory=dict)
    """The code of each note to make, with the cells, marks or units that it is about."""


@dataclass(frozen=True)
class Habits:
    """What a file's unambiguous columns show of how it was written."""

    marks: set[Mark]
    gaps: set[str]
    date_orders: set[str]

    @classmethod
    def of(cls, tallies: list[Tally]) -> "Habits":
        numeric = [tally for tally in tallies if tally.units.total() and not tally.words]
        orders = (_date_orders(tally) for tally in tallies)
        return cls(
            marks={mark for tally in numeric for mark in _proven_marks(tally)},
            gaps={gap for tally in numeric for gap in tally.gaps},
            date_orders={order[0] for order in orders if len(order) == 1} - {"ymd"},
        )


@dataclass(frozen=True)
class Column:
    name: str
    tally: Tally
    grid: Grid
    habits: Habits
    options: ReadOptions

    def reading(self) -> Reading:
        tally = self.tally
        if self.name in self.options.text_columns:
            return Reading(lambda cells: pd.array(cells.text, dtype="str"))
        if self.name in self.options.number_columns:
            return self._numbers(forced=True)
        if tally.categories is not None:
            return self._categories(list(tally.categories))
        if tally.stored_dates:
            return Reading(_stored_dates)
        if orders := _date_orders(tally):
            return self._dates(orders)
        if tally.words and not tally.units.total():
            words = {level.lower() for level in tally.levels or [""]}
            return self._logical() if words <= {"true", "false"} else self._text()
        if self._is_code():
            return self._text(codes=[])
        return self._numbers(forced=False) if self._holds_numbers() else self._text(mixed=[])

    def _is_code(self) -> bool:
        """Postcodes and long identifiers, which would lose digits as numbers."""
        spellings, values = self.tally.spellings, self.tally.values["."]
        bare = not any(s.unit or s.negative or s.doubtful or s.marks != MARKS for s in spellings)
        return bare and (any(s.padded for s in spellings) or 1e15 <= values.smallest < 1e20)

    def _holds_numbers(self) -> bool:
        """Whether the words, if any, are strays among numbers, not levels beside them."""
        tally = self.tally
        numbers = tally.units.total()
        varied = max(len(values.distinct) for values in tally.values.values()) > MOST_CODES
        units = +tally.units
        measured = any(unit == "%" or is_money(unit) for unit in units)
        if len(units) > 1 and not (varied or measured or units[""] >= 0.8 * numbers):
            return False
        few_words = tally.levels is not None and len(tally.levels) <= 3
        return (
            tally.words <= max(numbers / 4, min(2, numbers - 1))
            or (few_words and (varied or not tally.values["."].whole))
            or (varied and tally.words < numbers and bool(_proven_marks(tally)))
        )

    def _numbers(self, *, forced: bool) -> Reading:
        tally, mark = self.tally, self._mark()
        values = tally.values[mark]
        spellings = {s: cell for s, cell in tally.spellings.items() if mark in s.marks}
        units = [unit for unit, _ in (+tally.units).most_common()]
        strays = [cell for s, cell in tally.spellings.items() if mark not in s.marks]
        if not forced:
            if strays:
                raise self._doubt(min(strays), f"is not a number with the decimal mark '{mark}'")
            if tally.first_word and not self._words_are_off_a_scale(mark):
                raise self._doubt(tally.first_word, "is not a number, as other cells there are")
        if len([unit for unit in units if unit or not any(map(is_money, units))]) > 1:
            unit = next(unit for unit in reversed(units) if unit)
            cell = min(cell for s, cell in tally.spellings.items() if s.unit == unit)
            if not forced:
                raise self._doubt(cell, "has a unit that other cells there do not share")
        lost = [cell.text for cell in sorted([*strays, *filter(None, [tally.first_word])])]
        if tally.words and tally.levels and units == [""]:
            lost = list(dict.fromkeys([*lost, *tally.levels]))
        choices = {
            "decimal_comma": [] if mark == "," and tally.spellings and not values.whole else None,
            "thousands": []
            if any(s.grouped or s.doubtful not in (None, mark) for s in spellings)
            else None,
            "percent": [] if "%" in units else None,
            "units": [unit for unit in units if unit not in ("", "%")] or None,
            "gaps": sorted(tally.gaps) or None,
            "forced_missing" if forced else "words_missing": listed(lost) or None,
        }
        exact = max(-values.smallest, values.largest) < EXACT_INTEGERS
        dtype = np.int64 if values.whole and exact and values.count == tally.rows else np.float64
        return Reading(
            lambda cells: cells.numbers(mark).astype(dtype, copy=False),
            {code: about for code, about in choices.items() if about is not None},
        )

    def _words_are_off_a_scale(self, mark: Mark) -> bool:
        """A rare word among a few whole numbers, as "refused" among ratings, is no quantity."""
        tally, values = self.tally, self.tally.values[mark]
        return (
            values.whole
            and len(values.distinct) <= min(MOST_CODES, values.count / 4)
            and tally.words <= tally.rows / 20
            # In the first row it may be a second header line.
            and tally.first_word is not None
            and tally.first_word.line > tally.first_line
            and tally.levels is not None
            and all(len(word) > 1 and not _QUANTITY.search(word) for word in tally.levels)
        )

    def _mark(self) -> Mark:
        if self.options.decimal:
            return self.options.decimal
        proven = _proven_marks(self.tally)
        if len(proven) == 2:
            first, second = sorted(proven.values())
            raise InputError(
                f"{self._about(second)} has another decimal mark than {quoted(first.text)} in "
                f"{place(self.grid.separator, first.line)}. Mend one of them, set decimal, or "
                f"add the column to text_columns."
            )
        if proven:
            return next(iter(proven))
        doubtful = {s.doubtful: cell for s, cell in self.tally.spellings.items() if s.doubtful}
        separator = self.grid.separator
        if not doubtful or separator == ",":
            return "," if doubtful and self.habits.marks == {","} else "."
        # The numbers that a workbook stores say nothing of the marks that its author types.
        if separator and len(self.habits.marks) == 1:
            return next(iter(self.habits.marks))
        if "," not in doubtful and separator != ";" and "," not in self.habits.marks:
            return "."
        raise InputError(
            f"{self._about(min(doubtful.values()))} may have a decimal mark or a thousands "
            'separator. Set decimal = "." or decimal = "," to say which is the decimal mark.'
        )

    def _dates(self, orders: list[Any]) -> Reading:
        cell = self.tally.first_doubtful_date
        if self.options.date_order in orders:
            orders = [self.options.date_order]
        elif cell and {"dmy", "mdy"} <= set(orders):
            orders = [order for order in orders if {order} == self.habits.date_orders]
            if not orders:
                raise InputError(
                    f"{self._about(cell)} may have its day or its month first. Set "
                    'date_order = "dmy" or date_order = "mdy".'
                )
        return Reading(lambda cells: cells.dates.read(orders[0]), {f"dates_{orders[0]}": []})

    def _logical(self) -> Reading:
        def convert(cells: Cells) -> Any:
            truth = pc.equal(pc.ascii_lower(cells.filled), "true")
            complete = self.tally.words == self.tally.rows
            return mask_of(truth) if complete else np.asarray(truth.cast(pa.float64()))

        return Reading(convert, {"gaps": sorted(self.tally.gaps)} if self.tally.gaps else {})

    def _categories(self, names: list[str]) -> Reading:
        kept = pa.array([name for name in names if name not in self.options.missing], pa.string())
        dtype = pd.CategoricalDtype(kept.to_pylist(), self.tally.ordered)

        def convert(cells: Cells) -> Any:
            codes = pc.index_in(cells.raw.cast(pa.string()), kept).fill_null(-1)
            return pd.Categorical.from_codes(codes.to_numpy(), dtype=dtype)

        return Reading(convert)

    def _text(self, **choices: list[str]) -> Reading:
        tally = self.tally
        levels = tally.levels or {}
        if "codes" in choices:
            gaps = tally.gaps
        elif self.grid.quotes_text:
            gaps = set()
        else:
            gaps = gaps_among(levels, tally.gaps, self.habits.gaps)
        usual = usual_spellings(levels)
        merged = [f"{level} → {usual[level]}" for level in usual if usual[level] != level]
        found = {"gaps": gaps, "gaps_are_levels": tally.gaps - gaps, "merged": merged}
        choices |= {code: listed(sorted(about)) for code, about in found.items() if about}
        composed = {old: unicodedata.normalize("NFC", usual.get(old, old)) for old in levels}
        changes = dict.fromkeys(gaps) | {old: new for old, new in composed.items() if old != new}
        old, new = pa.array(changes, pa.string()), pa.array(changes.values(), pa.string())

        def convert(cells: Cells) -> Any:
            at = pc.index_in(cells.text, old)
            return pd.array(pc.if_else(at.is_valid(), new.take(at), cells.text), dtype="str")

        return Reading(convert, choices)

    def _about(self, cell: Cell) -> str:
        where = place(self.grid.separator, cell.line)
        return f"In {where}, column {quoted(self.name)}, {quoted(cell.text)}"

    def _doubt(self, cell: Cell, finding: str) -> InputError:
        text, name = (json.dumps(part, ensure_ascii=False) for part in (cell.text[:60], self.name))
        return InputError(
            f"{self._about(cell)} {finding}. Mend the cell, or set one of: missing = [{text}] if "
            f"it means no value; number_columns = [{name}] to make every cell that is not a number "
            f"missing; text_columns = [{name}] if these are categories; skip_lines = "
            f"[{cell.line}] if the row is not data."
        )


def _proven_marks(tally: Tally) -> dict[Mark, Cell]:
    """The decimal marks that some cell needs, each with the first such cell."""
    found = sorted((cell, s.marks[0]) for s, cell in tally.spellings.items() if len(s.marks) == 1)
    return {mark: cell for cell, mark in reversed(found)}


def _date_orders(tally: Tally) -> list[str]:
    """The orders in which every cell is a date."""
    if not tally.words or tally.units.total():
        return []
    return [order for order, count in tally.dates.items() if count == tally.words]


def _stored_dates(cells: Cells) -> Any:
    return cells.raw.cast(pa.timestamp("us"), safe=False).to_numpy(zero_copy_only=False)
