"""One pass over a table that settles its names and how each of its columns is read."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain
from statistics import mode
from typing import cast

import numpy as np
import pandas as pd

from parity.answers import is_non_answer, is_scale_word
from parity.doubts import Doubt, Setting, refuse
from parity.errors import InputError
from parity.evidence.source import ColumnLayout, Layout, LinesLeftOut, Omission, Source
from parity.evidence.values import Note, note
from parity.tables.grid import (
    MAX_ORDINAL_LEVELS,
    DeclaredKind,
    Grid,
    RowBlock,
    listed,
    place,
    quoted,
)
from parity.tables.options import ReadOptions
from parity.tables.parsing.cells import Cells
from parity.tables.parsing.columns import ColumnSummary, Conventions, Reading, ScannedColumn
from parity.tables.parsing.interpret import as_written, reading_of
from parity.tables.parsing.number_spellings import MISSING_WORDS
from parity.tables.parsing.numbers import without_remark

# What pandas and readr call a column that had no name when they read it.
_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.\d+")
_CODE_NAME = re.compile(
    r"(?i:(^|[^a-z])(id|code|zip|zipcode|postcode|serial|ssn|seqn|mrn|id(no|num|number)|"
    r"(p|u|uu|s|c|r|hh|pat|sub|u?subj|resp|case|user|cust|emp|patient|subject|person|customer|"
    r"student|employee|respondent|participant|record|order|member)id)$|^id[ ._])"
    r"|[a-z]I[Dd]$|(编号|序号|代码|编码|邮编|番号|学号|工号|账号|证号|手机号|コード)$"
)


@dataclass(frozen=True)
class Scan:
    rows: int
    columns: dict[str, tuple[int, Reading]]
    """For each name, where the column is in a block and how it is read."""
    notes: list[Note]
    layout: Layout
    labels: dict[str, str]
    declared_kinds: dict[str, DeclaredKind]
    doubts: list[Doubt]

    def frame(self, cells: Sequence[Cells], names: Iterable[str], start: int) -> pd.DataFrame:
        chosen = {name: self.columns[name] for name in names}
        values = {name: reading.convert(cells[at]) for name, (at, reading) in chosen.items()}
        return pd.DataFrame(values, index=pd.RangeIndex(start, start + len(cells[0].raw)))

    def described(
        self, source: Source, withheld: Collection[str], levels: Mapping[str, Sequence[str]]
    ) -> Source:
        """The source with how it was read and coded, and with no cell of a `withheld` column."""
        coded = {name: order for name, order in levels.items() if name not in withheld}
        columns = [
            it.model_copy(update={"levels": list(order)}) if (order := coded.get(it.name)) else it
            for it in self.layout.columns
        ]
        columns = [_without_cells(it) if it.name in withheld else it for it in columns]
        layout = self.layout.model_copy(update={"columns": columns})
        notes = self.notes + self.cell_notes(withheld, without_remark)
        return source.model_copy(update={"reading": notes, "layout": layout})

    def cell_notes(self, withheld: Collection[str], stray: Callable[[str], str]) -> list[Note]:
        """One for each kind of choice. `stray` gives what is told of a word among ratings."""
        choices: dict[str, dict[str, list[str]]] = {}
        for name, (_, reading) in self.columns.items():
            for code, cells in reading.choices.items():
                if not (cells and name in withheld):
                    told = list(map(stray, cells)) if code == "words_missing" else cells
                    choices.setdefault(code, {})[name] = told
        return [
            note(
                f"tables.cells.{code}",
                columns=listed(list(by_column)),
                cells=listed(list(dict.fromkeys(chain(*by_column.values())))),
            )
            for code, by_column in choices.items()
        ]


class Scanner:
    """`unanalysed` names columns that are kept as they are written, if they are in doubt."""

    def __init__(self, grid: Grid, options: ReadOptions, unanalysed: Collection[str] = ()) -> None:
        self._grid, self._options, self._unanalysed = grid, options, unanalysed
        self._summaries = [ColumnSummary() for _ in grid.header]
        self._left_out: dict[str, list[int]] = {"skipped": sorted(options.skip_lines)}
        self._doubts = list(grid.doubts)
        self._missing = [
            options.missing_for(name) + grid.missing.get(given, [])
            for given, name in zip(
                grid.header, self._names(range(len(grid.header)), []).values(), strict=True
            )
        ]
        self.rows = self._last_line = 0

    def cells_of(self, block: RowBlock) -> list[Cells]:
        return list(map(Cells, block.columns, self._missing))

    def add(self, block: RowBlock) -> list[Cells]:
        """Summarise a block. Its cells are returned, with what has been parsed of them."""
        self._doubts += block.doubts
        for reason, lines in block.left_out.items():
            if reason != "skipped":
                own = set(lines).difference(self._options.skip_lines)
                self._left_out.setdefault(reason, []).extend(sorted(own))
        if not len(block.lines):
            return []
        self.rows, self._last_line = self.rows + len(block.lines), int(block.lines[-1])
        columns = self.cells_of(block)
        for summary, cells in zip(self._summaries, columns, strict=True):
            summary.add(cells, block.lines)
        return columns

    def finish(self) -> Scan:
        grid, options = self._grid, self._options
        given = [tidy_name(name) for name in grid.header]
        used = [at for at, name in enumerate(given) if name or not _is_empty(self._summaries[at])]
        if not self.rows or not used:
            refuse(self._doubts, dict(options))
            raise InputError("It has no rows of data.")
        row_names = self._row_names(used, given)
        names = self._names(used, row_names)
        self._check_settings(list(names.values()))
        own = {grid.header[at]: name for at, name in reversed(names.items())}
        kinds: dict[str, DeclaredKind] = {own[it]: kind for it, kind in grid.declared_kinds.items()}
        kinds |= {names[at]: "label" for at in row_names}
        conventions, columns = Conventions.of(self._summaries, options.word_values), {}
        second_table = self._second_table()
        for at, name in names.items():
            column = ScannedColumn(name, self._summaries[at], grid, conventions, options)
            reading = reading_of(column)
            if column.doubts and reading.layout["read_as"] == "date":
                kinds[name] = "label"
            if column.doubts and (name in self._unanalysed or is_code_name(name)):
                reading, column.doubts[:] = as_written(column), []
            elif column.doubts and kinds.get(name) == "label":
                reading = as_written(column)
            if not (second_table and column.summary.first_word):
                self._doubts += column.doubts
            columns[name] = at, reading

        notes = [*grid.notes, *self._row_notes()]
        if len(used) < len(given):
            notes.append(note("tables.empty_columns", count=len(given) - len(used)))
        if row_names:
            notes.append(note("tables.row_names", columns=[names[at] for at in row_names]))
        if renamed := [names[at] for at in used if at not in row_names and names[at] != given[at]]:
            notes.append(note("tables.renamed", columns=listed(renamed)))
        labels = {own[name]: label for name, label in grid.labels.items() if name in own}
        doubts = second_table + self._doubts
        return Scan(self.rows, columns, notes, self._layout(columns), labels, kinds, doubts)

    def _names(self, used: Iterable[int], row_names: list[int]) -> dict[int, str]:
        given = [tidy_name(name) for name in self._grid.header]
        # The file's own names are dealt first, so that a made-up one never displaces them.
        order = sorted(used, key=lambda at: at in row_names or not given[at])
        wanted = ["row" if at in row_names else given[at] or f"V{at + 1}" for at in order]
        return dict(sorted(zip(order, unique_names(wanted), strict=True)))

    def _second_table(self) -> list[Doubt]:
        """Most columns of numbers have their first word in one row, and these words differ."""
        numeric = [it for it in self._summaries if it.units.total() > 4 * it.words]
        firsts = [it.first_word for it in numeric if it.first_word]
        line = mode([cell.line for cell in firsts] or [0])
        words = {cell.text for cell in firsts if cell.line == line and not is_non_answer(cell.text)}
        if len(words) < max(2, len(numeric) / 2) or all(map(is_scale_word, words)):
            return []
        found = (
            f"{place(self._grid.layout, line).capitalize()} may name the columns of another table."
        )
        choices: list[tuple[Setting, str]] = [
            ({"last_line": line - 1}, "to read the table above it"),
            ({"header_line": line}, "to read the one below"),
            ({"skip_lines": [line]}, "if all the rows are one table"),
        ]
        return [Doubt(found, choices[2:] if line == numeric[0].first_line else choices)]

    def _layout(self, columns: dict[str, tuple[int, Reading]]) -> Layout:
        grid = self._grid
        positions = (grid.positions or range(1, len(grid.header) + 1))[: len(grid.header)]
        described = []
        for name, (at, reading) in columns.items():
            fields = {"name": name, "position": positions[at], **reading.layout}
            fields["missing"] = fields.get("missing", []) + self._missing[at]
            fields.setdefault("replaced", grid.value_labels.get(grid.header[at], {}))
            described.append(ColumnLayout(**fields))
        runs = list(grid.layout.left_out)
        if last := self._options.last_line:
            runs.append(LinesLeftOut(reason="skipped", first=last + 1, last=None))
        for reason, lines in self._left_out.items():
            ordered = np.unique(lines)
            firsts, lasts = (
                ordered[~np.isin(ordered + step, ordered)].tolist() for step in (-1, 1)
            )
            # A double-spaced file has a run for each row, and an empty row speaks for itself.
            for first, end in zip(
                firsts[: 1000 if reason == "empty" else None], lasts, strict=False
            ):
                runs.append(LinesLeftOut(reason=cast(Omission, reason), first=first, last=end))
        unused = set(positions) - {column.position for column in described}
        found = {
            "first_line": self._summaries[0].first_line,
            "last_line": self._last_line,
            "left_out": sorted(runs, key=lambda run: run.first),
            "columns": described,
            "columns_left_out": sorted(unused.union(grid.layout.columns_left_out)),
        }
        return grid.layout.model_copy(update=found)

    def _row_notes(self) -> list[Note]:
        options = self._options
        notes = [
            note(f"tables.left_out.{reason}", count=len(lines), lines=listed(sorted(lines)))
            for reason, lines in self._left_out.items()
            if lines
        ]
        if options.last_line:
            notes.append(note("tables.last_line", line=options.last_line))
        if options.missing:
            notes.append(note("tables.missing_codes", codes=listed(options.missing)))
        if own := [
            f"{name}: {code}" for name, codes in options.missing_in.items() for code in codes
        ]:
            notes.append(note("tables.missing_codes", codes=listed(own)))
        return notes

    def _row_names(self, used: list[int], given: list[str]) -> list[int]:
        """The unnamed columns at the left that hold words, or whole numbers that do not repeat."""
        found = []
        for at in used:
            summary, values = self._summaries[at], self._summaries[at].values["."]
            distinct = len(values.distinct) >= min(self.rows, MAX_ORDINAL_LEVELS + 1)
            spread = values.largest - values.smallest + 1 >= self.rows
            serial = values.whole and values.count == self.rows and distinct and spread
            words = summary.words and (
                summary.levels is None or 2 * len(summary.levels) > summary.words
            )
            from_r = self._grid.layout.quotes_text and at == 0
            if not _UNNAMED.fullmatch(given[at]) or not (serial or words or from_r):
                break
            found.append(at)
        return found

    def _check_settings(self, names: list[str]) -> None:
        for setting in ("text_columns", "number_columns", "missing_in"):
            for name in set(getattr(self._options, setting)) - set(names):
                near = "".join(f" Is it {quoted(it)}?" for it in get_close_matches(name, names, 1))
                raise InputError(f"{setting} names {quoted(name)}, which is not a column.{near}")


def _without_cells(column: ColumnLayout) -> ColumnLayout:
    """The likes of NA and -99 tell nothing of anyone."""
    public = [it for it in column.missing if it in MISSING_WORDS or re.fullmatch(r"-?\d{1,4}", it)]
    bare = column.model_copy(update={"units": [], "missing": public, "replaced": {}})
    return bare.model_copy(update={"withheld": bare != column})


def is_code_name(name: str) -> bool:
    """Whether a name says that the column's numbers are codes, as store_id and PID do."""
    return bool(_CODE_NAME.search(name))


def tidy_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).replace("\0", "").strip("\ufeff").split())


def unique_names(wanted: list[str]) -> list[str]:
    """Repeats become name_2, name_3, unless the file has given that name to another column."""
    given = set(wanted)
    names: dict[str, None] = {}
    copies: dict[str, int] = {}
    for stem in wanted:
        name = stem
        while name in names or (name != stem and name in given):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        names[name] = None
    return list(names)


def _is_empty(summary: ColumnSummary) -> bool:
    return not (
        summary.words or summary.units.total() or summary.stored_dates or summary.categories
    )
