"""A table as the stages see it, whether it is held in memory or read in batches."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.screening.kinds.assign import KindedColumn
from parity.screening.kinds.profiles import ColumnProfile, Profiler
from parity.screening.settings import Settings
from parity.stats.inputs import Data, Integers, from_arrow
from parity.tables.grid import check_width
from parity.tables.options import ReadOptions
from parity.tables.parsing.number_spellings import number_in
from parity.text_dtype import as_text

Reader = Callable[[Sequence[str]], Iterator[pd.DataFrame]]
_BEST_FIRST = ("text", "ordered", "date", "number")


@dataclass(frozen=True, eq=False)
class Dataset:
    profiles: list[ColumnProfile]
    held: pd.DataFrame
    """Every row, or a sample of them, indexed by position in the table."""
    read: Reader
    """Every row of some columns, a batch at a time, indexed likewise."""
    tails: Mapping[str, pd.Series] = field(default_factory=dict)
    """The lowest and highest values of each numeric column, which a sample would miss."""
    index: pd.Index | None = None
    """The table's own, if it is in memory."""
    missing: Sequence["MissingCells"] = ()
    """Those of each batch of a long table, so that counting complete rows needs no further pass."""

    @property
    def row_names(self) -> pd.Index | None:
        if self.index is None or (self.index.name is None and self.index.dtype.kind == "i"):
            return None
        return self.index.to_flat_index()

    @property
    def rows(self) -> int:
        return self.profiles[0].rows

    @property
    def sampled(self) -> bool:
        return len(self.held) < self.rows

    def rows_by_missing(self, names: Sequence[str]) -> Integers:
        """How many rows lack none of these columns, how many lack one, and so on."""
        found = np.zeros(len(names) + 1, dtype=np.int64)
        for batch in self.missing or [MissingCells.of(self.held[list(names)])]:
            found += np.bincount(batch.per_row(names), minlength=len(found))
        return found


@dataclass(frozen=True)
class MissingCells:
    """Which cells of a batch are missing: a compressed bit for each row of an incomplete column."""

    rows: int
    bits: Mapping[str, bytes]

    @classmethod
    def of(cls, batch: pd.DataFrame) -> "MissingCells":
        masks = ((str(name), column.isna().to_numpy()) for name, column in batch.items())
        packed = ((name, np.packbits(mask).tobytes()) for name, mask in masks if mask.any())
        return cls(len(batch), {name: zlib.compress(bits, 1) for name, bits in packed})

    def per_row(self, names: Sequence[str]) -> Integers:
        counts = np.zeros(self.rows, dtype=np.int64)
        for name in self.bits.keys() & names:
            bits = np.frombuffer(zlib.decompress(self.bits[name]), np.uint8)
            counts += np.unpackbits(bits, count=self.rows)
        return counts


@dataclass(frozen=True, eq=False)
class EncodedData:
    """The variables of a dataset, as numbers."""

    dataset: Dataset
    columns: Mapping[str, KindedColumn]
    held: pd.DataFrame
    required: Sequence[str] = ()
    """Under listwise deletion, the columns in which a row must be complete."""

    @classmethod
    def of(cls, dataset: Dataset, columns: Sequence[KindedColumn]) -> "EncodedData":
        by_name = {column.name: column for column in columns}
        return cls(dataset, by_name, code(dataset.held, columns))

    @property
    def sampled(self) -> bool:
        return self.dataset.sampled

    def listwise(self, names: Sequence[str]) -> "EncodedData":
        return replace(self, held=self.held.dropna(subset=names), required=names)

    def complete_rows(self, names: Sequence[str]) -> int:
        """How many rows have a value in all of these columns, and in the required ones."""
        return int(self.dataset.rows_by_missing(list({*names, *self.required}))[0])

    def batches(self, names: Sequence[str]) -> Iterator[pd.DataFrame]:
        if not self.sampled:
            yield self.held[list(names)]
            return
        wanted = list(dict.fromkeys([*names, *self.required]))
        for batch in self.dataset.read(wanted):
            encoded = code(batch, [self.columns[name] for name in wanted])
            yield encoded.dropna(subset=self.required)[list(names)] if self.required else encoded


def code(frame: pd.DataFrame, columns: Sequence[KindedColumn]) -> pd.DataFrame:
    values = np.empty((len(frame), len(columns)), order="F")
    for at, column in enumerate(columns):
        values[:, at] = column.code(frame[column.name])
    names = [column.name for column in columns]
    return pd.DataFrame(values, index=frame.index, columns=names, copy=False)


def tidy(data: Data) -> pd.DataFrame:
    """The table with text for names, and with each column numbers, dates, levels or text."""
    data = from_arrow(data)
    if not isinstance(data, pd.DataFrame | pd.Series | Mapping) and np.ndim(data) != 2:
        raise InputError("Give a table of rows and columns. To read a file, use parity.read_table.")
    frame = pd.DataFrame(data)  # type: ignore[arg-type]
    check_width(frame.shape[1], "The table")
    frame = frame.infer_objects()
    given = [""] * frame.shape[1] if is_unnamed(frame) else frame.columns
    frame.columns = pd.Index([str(name) or f"V{at}" for at, name in enumerate(given, start=1)])
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Two columns are named {repeated!r}. Rename one of them.")
    for name, dtype in frame.dtypes.items():
        if dtype.kind not in "biufM" and not isinstance(dtype, pd.CategoricalDtype):
            frame[name] = _plain(frame[name])
    return frame


def is_unnamed(data: Data) -> bool:
    """Whether the columns go by position from 0, and so will be called V1, V2 and so on."""
    if isinstance(data, pd.DataFrame):
        return isinstance(data.columns, pd.RangeIndex) and data.columns.equals(
            pd.RangeIndex(data.shape[1])
        )
    return isinstance(data, np.ndarray | list)


def declare_missing(frame: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """The table without the codes that the settings call missing."""
    frame = frame.copy(deep=False)
    for name, column in list(frame.items()) if options.missing or options.missing_in else ():
        codes = options.missing_for(str(name))
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels = column.cat.categories
            frame[name] = column.cat.remove_categories(levels[levels.map(str).isin(codes)])
        elif column.dtype.kind in "iuf":
            # A code is compared in the column's own precision.
            numbers = np.array(
                [number_in(code) for code in codes], "f4" if column.dtype == "f4" else float
            )
            if (found := column.isin(numbers[~np.isnan(numbers)])).any():
                frame[name] = column.mask(found)
        elif column.dtype.kind not in "bM" and (found := column.isin(codes)).any():
            rest = column.mask(found)
            parsed = pd.to_numeric(rest.astype(object), errors="coerce")
            frame[name] = parsed if parsed.count() == rest.count() else rest
    return frame


def profile_columns(frame: pd.DataFrame) -> list[ColumnProfile]:
    profiles = []
    for position, (name, column) in enumerate(frame.items()):
        profiler = Profiler(str(name), position)
        profiler.add(column)
        profiles.append(profiler.profile())
    return profiles


def in_memory(frame: pd.DataFrame) -> Dataset:
    check_size(*frame.shape)
    profiles = profile_columns(frame)
    held = frame.reset_index(drop=True)
    return Dataset(profiles, held, partial(at_once, held), index=frame.index)


def at_once(held: pd.DataFrame, names: Sequence[str]) -> Iterator[pd.DataFrame]:
    yield held[list(names)]


def check_size(rows: int, columns: int) -> None:
    if not rows or not columns:
        raise InputError("The table is empty. Give one with a header and rows of data.")
    if columns == 1:
        raise InputError(
            "The table has a single column, and screening compares variables. If the file has "
            "more, set separator in [input]."
        )
    if rows < 3:
        raise InputError(f"Associations need at least 3 rows, and the table has {rows}.")


def _plain(column: pd.Series) -> pd.Series:
    """Python objects as what they are: a database's decimals are numbers, not categories."""
    numeric = ("decimal", "floating", "integer", "mixed-integer-float", "boolean")
    if pd.api.types.infer_dtype(column) in numeric:
        return column.where(column.notna(), np.nan).astype(float)
    return as_text(column)


def carried_columns(columns: list[KindedColumn], settings: Settings) -> list[str]:
    """The labels and the target, which go along with the kept columns."""
    own, named = settings.columns, (settings.columns.target, settings.cases.case_label)
    labels = [it.name for it in columns if it.kind == "label" and it.name not in own.exclude]
    return [it.name for it in columns if it.name in (*labels, *named)]


def label_column(columns: list[KindedColumn], settings: Settings) -> str | None:
    """The column that the settings name, or else the first label: text, then dates, numbers."""
    labels = [
        it for it in columns if it.kind == "label" and it.name not in settings.columns.exclude
    ]
    labels.sort(key=lambda column: _BEST_FIRST.index(column.profile.storage))
    return settings.cases.case_label or next((column.name for column in labels), None)


def case_labels(dataset: Dataset, column: str | None, rows: pd.Index) -> pd.Series:
    """The label of each of the held `rows`, or an empty string."""
    if column is None and dataset.row_names is None:
        return pd.Series("", index=rows)
    values = pd.Series(dataset.row_names) if column is None else dataset.held[column]
    text = as_text(values.loc[rows]).fillna("")
    return text.str.removesuffix(".0") if values.dtype.kind == "f" else text


def distinct_names(labels: pd.Series) -> pd.Index:
    """The row's number stands in for an empty label, and is added to a repeated one."""
    repeated = labels.duplicated(keep=False)
    return pd.Index(
        f"{label} ({row + 1})" if label and again else label or str(row + 1)
        for row, label, again in zip(labels.index, labels, repeated, strict=True)
    )
