"""What a column's cells have in them, added up block by block.

A column is interpreted from its summary alone, so batches are read as a whole table is.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parity.doubts import Doubt, Setting
from parity.stats.inputs import Floats
from parity.tables.grid import MAX_ORDINAL_LEVELS, Grid, Mask, listed, mask_of, place, quoted
from parity.tables.options import ReadOptions
from parity.tables.parsing.cells import Cells
from parity.tables.parsing.dates import ORDERS, Order, looks_like_date
from parity.tables.parsing.number_spellings import MARKS, Mark, Spelling, spelling_of

MAX_LEVELS = 1_000
_GLANCE = 16


class Cell(NamedTuple):
    line: int
    text: str


@dataclass
class Values:
    """The numbers of a column, as one decimal mark reads them."""

    count: int = 0
    whole: bool = True
    smallest: float = np.inf
    largest: float = -np.inf
    distinct: set[float] = field(default_factory=set)
    """No longer added to once there are more than a scale has."""

    def add(self, values: Floats) -> None:
        if (missing := np.isnan(values)).any():
            values = values[~missing]
        self.count += len(values)
        self.whole = self.whole and bool((values == np.rint(values)).all())
        self.smallest = min(self.smallest, float(values.min(initial=np.inf)))
        self.largest = max(self.largest, float(values.max(initial=-np.inf)))
        if len(self.distinct) <= MAX_ORDINAL_LEVELS:
            is_varied = len(few := set(values[:_GLANCE].tolist())) > MAX_ORDINAL_LEVELS
            self.distinct.update(few if is_varied else pd.unique(values)[:_GLANCE].tolist())


@dataclass
class ColumnSummary:
    rows: int = 0
    first_line: int = 0
    values: dict[Mark, Values] = field(default_factory=lambda: {m: Values() for m in MARKS})
    spellings: dict[Spelling, Cell] = field(default_factory=dict)
    """The first number written in each way."""
    units: Counter[str] = field(default_factory=Counter)
    widths: set[int] = field(default_factory=set)
    """The lengths of the shortest and longest numbers, in a column without decimal marks."""
    na_words: set[str] = field(default_factory=set)
    words: int = 0
    """The cells that are neither numbers nor missing."""
    first_word: Cell | None = None
    levels: Counter[str] | None = field(default_factory=Counter)
    """The words and the numbers with units; None once there are too many."""
    dates: dict[Order, int] = field(default_factory=lambda: dict.fromkeys(ORDERS, 0))
    first_doubtful_date: Cell | None = None
    first_impossible_time: Cell | None = None
    first_none: Cell | None = None
    wide: bool = False
    """Whether it has full-width digits, or dashes and spaces outside ASCII."""
    stored_dates: bool = False
    categories: dict[str, None] | None = None
    ordered: bool = False

    def add(self, cells: Cells, lines: NDArray[np.int64]) -> None:
        self.rows += len(lines)
        self.first_line = self.first_line or int(lines[0])
        kind = cells.raw.type
        if pa.types.is_dictionary(kind):
            names = cells.raw.dictionary.cast(pa.string()).drop_null().to_pylist()
            self.categories = (self.categories or {}) | dict.fromkeys(names)
            self.ordered = kind.ordered
        elif pa.types.is_temporal(kind):
            self.stored_dates = True
        else:
            self.na_words.update(cells.na_words())
            if "None" in self.na_words and not self.first_none:
                self.first_none = Cell(int(lines[pc.index(cells.text, "None").as_py()]), "None")
            if not self._add_plain(cells, lines):
                self._add_spelt(cells, lines)

    def proven_marks(self) -> dict[Mark, Cell]:
        """The decimal marks that some cell needs, each with the first such cell."""
        found = sorted(
            (cell, s.marks[0]) for s, cell in self.spellings.items() if len(s.marks) == 1
        )
        return {mark: cell for cell, mark in reversed(found)}

    def date_orders(self) -> list[Order]:
        """The orders in which every cell is a date."""
        if not self.words or self.units.total():
            return []
        return [order for order, count in self.dates.items() if count == self.words]

    def _add_plain(self, cells: Cells, lines: NDArray[np.int64]) -> bool:
        """The quick way, for numbers that can be read in only one way."""
        values = cells.plain
        if values is None:
            return False
        marks = MARKS
        if cells.is_text:
            for at, text in enumerate(cells.filled[:_GLANCE].to_pylist()):
                if text and (spelling := spelling_of(text)) and spelling.marks == (".",):
                    self.spellings.setdefault(spelling, Cell(int(lines[at]), text))
                    marks = (".",)
                    break
            else:
                padded = mask_of(pc.starts_with(cells.filled, "0")) & (values != 0)
                if padded.any() or cells.has_point():
                    return False
                self._add_widths(cells.filled)
        for mark in marks:
            self.values[mark].add(cells.numbers(mark))
        self.units[""] += len(values) - int(np.isnan(values).sum())
        return True

    def _add_spelt(self, cells: Cells, lines: NDArray[np.int64]) -> None:
        def first(chosen: Mask) -> Cell:
            at = int(chosen.argmax())
            return Cell(int(lines[at]), cells.text[at].as_py())

        codes, found = cells.spellings.codes, cells.spellings.found
        self.wide |= cells.spellings.wide
        for code, spelling in found.items():
            chosen = codes == code
            self.spellings.setdefault(spelling, first(chosen))
            self.units[spelling.unit] += int(chosen.sum())
        for mark in MARKS if found else ():
            self.values[mark].add(cells.numbers(mark))
        self._add_widths(cells.text.filter(codes > 0))
        words = mask_of(cells.filled.is_valid()) & (codes == 0)
        with_unit = np.isin(codes, [code for code, spelling in found.items() if spelling.unit])
        self._add_levels(cells.text.filter(words | with_unit))
        if not words.any():
            return
        self.words += int(words.sum())
        self.first_word = self.first_word or first(words)
        if any(map(looks_like_date, cells.text.filter(words)[:_GLANCE].to_pylist())):
            read = {order: cells.dates.read(order) for order in ORDERS}
            for order, dates in read.items():
                self.dates[order] += int((~np.isnat(dates)).sum())
            doubtful = (read["dmy"] < read["mdy"]) | (read["dmy"] > read["mdy"])
            if doubtful.any():
                self.first_doubtful_date = self.first_doubtful_date or first(doubtful)
            if (impossible := cells.dates.impossible_times()).any():
                self.first_impossible_time = self.first_impossible_time or first(impossible)

    def _add_widths(self, numbers: pa.Array) -> None:
        self.widths.update(filter(None, pc.min_max(pc.binary_length(numbers)).as_py().values()))

    def _add_levels(self, text: pa.Array) -> None:
        if self.levels is not None:
            levels, counts = text.value_counts()[: MAX_LEVELS + 1].flatten()
            self.levels.update(dict(zip(levels.to_pylist(), counts.to_pylist(), strict=True)))
            if len(self.levels) > MAX_LEVELS:
                self.levels = None


@dataclass(frozen=True)
class Reading:
    convert: Callable[[Cells], Any]
    layout: dict[str, Any]
    """Fields of its `ColumnLayout`."""
    choices: dict[str, list[str]] = field(default_factory=dict)
    """The code of each note to make, with the cells, marks or units that it is about."""


@dataclass(frozen=True)
class Conventions:
    """What a file's unambiguous columns show of how it was written."""

    marks: set[Mark]
    na_words: set[str]
    date_orders: set[Order]
    none_is_missing: bool

    @classmethod
    def of(cls, summaries: list[ColumnSummary], number_words: Collection[str]) -> "Conventions":
        numeric = [summary for summary in summaries if summary.units.total() and not summary.words]
        worded = [it for it in summaries if it.levels and set(it.levels) <= set(number_words)]
        orders = (summary.date_orders() for summary in summaries)
        return cls(
            marks={mark for summary in numeric + worded for mark in summary.proven_marks()},
            na_words={word for summary in numeric for word in summary.na_words},
            none_is_missing=any(
                it.first_none and not (it.values["."].whole and it.values["."].smallest in (1, 2))
                for it in numeric
            ),
            date_orders={order[0] for order in orders if len(order) == 1} - {"ymd"},
        )


@dataclass(frozen=True)
class ScannedColumn:
    name: str
    summary: ColumnSummary
    grid: Grid
    conventions: Conventions
    options: ReadOptions
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def words(self) -> list[str]:
        return [level for level in self.summary.levels or () if not spelling_of(level)]

    def doubt(
        self, cell: Cell, finding: str, choices: list[tuple[Setting, str]], topic: Hashable
    ) -> None:
        where = f"In {place(self.grid.layout, cell.line)}, column {quoted(self.name)}"
        self.doubts.append(
            Doubt(f"{where}, {quoted(cell.text)} {finding}", choices, self.name, topic)
        )


def noted(found: Mapping[str, Collection[str]]) -> dict[str, list[str]]:
    return {code: listed(sorted(cells)) for code, cells in found.items() if cells}
