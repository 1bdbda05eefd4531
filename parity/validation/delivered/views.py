"""Delivered values under their labels, and the part of R's tables that they must equal."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Tables = Mapping[str, pd.DataFrame]
"""R's tables by name, as `labelled` gives them."""

# A leading zero makes it a code, which must stay as it was written.
_NUMBER = r"^(?:[-+]?(?:(?:0|[1-9]\d*)(?:\.\d*)?(?:[eE][-+]?\d+)?|[iI]nf))?$"
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:.*)?")
_TRUTH = {"TRUE": 1.0, "FALSE": 0.0, "True": 1.0, "False": 0.0}
_OF_CASES = ("screened", "ranking", "case_groups")
_TWO_KEYS = ("pairs", "extreme_cells")


@dataclass(frozen=True, eq=False)
class View:
    """Some numbers and words as one file, one sheet, the record or one printed table has them."""

    file: str
    part: str
    """Empty for a CSV file, which is one table."""
    table: str
    """The name of R's table."""
    cells: pd.DataFrame | None
    """None where R has the table and we delivered none."""
    whole: bool = False
    """Whether it must hold all of R's table, with the rows in R's order."""
    sparse: bool = False
    """Whether an empty cell says nothing, where otherwise it says that the value is missing."""
    rounding: pd.DataFrame | float = 0.0
    """Half a unit of the last digit that was written. A table has gaps where none was."""
    least_rows: int = 0
    """How many of R's rows it must hold, if R has so many."""
    per_case: bool = False
    pick: Callable[[Tables], pd.DataFrame] | None = None
    """R's values under the view's labels, where they are not simply its table."""

    @property
    def name(self) -> str:
        return f"{self.file}: {self.part}" if self.part else self.file

    def in_r(self, tables: Tables) -> pd.DataFrame | None:
        """A value that would be written as ours was is taken to equal ours."""
        if self.table not in tables:
            return None
        theirs = self.pick(tables) if self.pick else tables[self.table]
        if self.cells is None:
            return theirs
        ours = self.cells
        if len(ours) < min(self.least_rows, len(theirs)):
            return theirs.reindex(columns=ours.columns)
        if not self.whole:
            theirs = theirs[~theirs.index.duplicated()].reindex(ours.index, columns=ours.columns)
        elif set(theirs.columns) == set(ours.columns):
            theirs = theirs[ours.columns]
        rounding = self.rounding
        if isinstance(rounding, pd.DataFrame):
            rounding = rounding.reindex_like(ours)
        if self.sparse:
            written = rounding if isinstance(rounding, pd.DataFrame) else ours
            theirs = theirs.mask(written.isna().to_numpy())
        if isinstance(rounding, pd.DataFrame) or rounding:
            numeric = ours.select_dtypes("number").columns.intersection(
                theirs.select_dtypes("number").columns, sort=False
            )
            room = rounding[numeric] if isinstance(rounding, pd.DataFrame) else rounding
            off = pd.DataFrame(np.clip(theirs[numeric] - ours[numeric], np.negative(room), room))
            theirs = theirs.assign(**{name: theirs[name] - off[name].fillna(0) for name in numeric})
        return theirs


def is_per_case(table: str, q_type: bool) -> bool:
    return table in _OF_CASES or (table.endswith("_scores") and not q_type)


def labelled(name: str, table: pd.DataFrame, q_type: bool, labels: Collection[str]) -> pd.DataFrame:
    """A table as a file holds it, with its rows named by its first columns, or else counted.

    `labels` are the columns that name the cases. They are kept as words, which are never stored.
    """
    if is_per_case(name, q_type):
        first = ["label"] if name.endswith("_scores") else list(table.columns[:1])
        cells = plain(table.set_axis([*first, *table.columns[1:]], axis=1)).reset_index(drop=True)
        named = [column for column in cells if column in ("label", *labels)]
        return cells.assign(**{column: as_words(cells[column]) for column in named})
    keys = 2 if name in _TWO_KEYS else 1
    names = zip(*(as_words(table.iloc[:, at]).fillna("") for at in range(keys)), strict=True)
    return plain(table.iloc[:, keys:]).set_axis([" ~ ".join(parts) for parts in names])


def plain(table: pd.DataFrame) -> pd.DataFrame:
    """Each column as numbers if it can be, and else as words, however it was stored."""
    if all(dtype.kind in "biuf" for dtype in table.dtypes):
        return table.astype(float).set_axis(table.columns.astype("str"), axis=1)
    columns = {at: _plain(column) for at, (_, column) in enumerate(table.items())}
    return pd.DataFrame(columns, table.index).set_axis(table.columns.astype("str"), axis=1)


def as_words(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iuf":
        return column.map("{:.15g}".format).astype("str").mask(column.isna())
    return column.astype("str").mask(column.isna())


def _plain(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "biuf":
        return column.astype(float)
    words = as_words(column)
    text = pa.array(words, pa.string(), from_pandas=True)
    if pc.all(pc.match_substring_regex(text, _NUMBER), min_count=0).as_py():
        numbers = pc.if_else(pc.equal(text, ""), None, text).cast(pa.float64())
        return pd.Series(numbers.fill_null(np.nan).to_numpy(), column.index)
    words = words.replace("", None)
    distinct = words.dropna().unique()
    if all(word in _TRUTH for word in distinct):
        return words.map(_TRUTH).astype(float)
    if all(map(_DATE.fullmatch, distinct)):
        moments = pd.to_datetime(words, utc=True, format="ISO8601", errors="coerce").dt.round("ms")
        return as_words(moments.dt.tz_localize(None)).fillna(words)
    return words
