"""Writing tables as CSV and Parquet files in which users' text stays text."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from parity.tables.options import TableFormat
from parity.text_dtype import as_text

_CELLS_PER_WRITE = 1_000_000
_GLANCE = 10_000

# Japanese and Chinese editions of Excel also start a formula at the full-width signs.
_FORMULA = r"^(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_HARMLESS = r"^[+-](?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)?$"
# Semicolons and tabs too: where Excel splits at them, a formula could start in mid-cell.
_NEEDS_QUOTES = r'[",;\t\r\n]'


class CsvWriter:
    """Appends frames with the same columns to one CSV file. See `write_csv` for the form."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._file = Path(path).open("wb")  # noqa: SIM115
        self._header: list[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def write(self, frame: pd.DataFrame) -> None:
        header, columns = header_and_columns(frame)
        if self._header is None:
            self._header = header
            names = _guarded(pa.array(header, pa.string())).to_pylist()
            # Without the byte-order mark, Excel reads UTF-8 in the local code page.
            self._file.write((",".join(names) + "\n").encode("utf-8-sig"))
        elif header != self._header:
            raise ValueError("Every frame written to one CSV file must have the same columns.")
        if not columns:
            return
        step = max(1, _CELLS_PER_WRITE // len(columns))
        # Turning floats into text is most of the work, and Arrow does it outside the GIL.
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            for start in range(0, len(frame), step):
                parts = [column.iloc[start : start + step] for column in columns]
                self._write_rows(list(pool.map(_csv_cells, parts)))

    def _write_rows(self, cells: list[pa.Array]) -> None:
        # A lone empty cell would be a blank line, which readers skip.
        gap = "NA" if len(cells) == 1 else ""
        lines = pc.binary_join_element_wise(
            *cells, ",", null_handling="replace", null_replacement=gap
        )
        text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
        self._file.write(text[0].as_buffer())
        self._file.write(b"\n")


class ParquetWriter:
    """Appends frames to one Parquet file, with the columns that a CSV file of them has."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._path = path
        self._writer: pq.ParquetWriter | None = None

    def close(self) -> None:
        if self._writer:
            self._writer.close()

    def write(self, frame: pd.DataFrame) -> None:
        header, columns = header_and_columns(frame)
        arrays = [
            pa.array(one, pa.string()) if one.dtype == object else arrow_array(one)
            for one in columns
        ]
        table = pa.table(arrays, header)
        if self._writer is None:
            # Scores never repeat, so a dictionary of them would be built only to be thrown away.
            starts = zip(header, (one.iloc[:_GLANCE] for one in columns), strict=True)
            repeating = [name for name, start in starts if start.nunique() <= _GLANCE / 2]
            self._writer = pq.ParquetWriter(self._path, table.schema, use_dictionary=repeating)
        self._writer.write_table(table)


class TableWriters:
    """A file in a folder for each table. A batch is appended while the caller makes the next."""

    def __init__(self, folder: Path, form: TableFormat) -> None:
        self._folder, self._form = folder, form
        self._writers: dict[str, CsvWriter | ParquetWriter] = {}
        self._files, self._thread = ExitStack(), ThreadPoolExecutor(1)
        self._writing = self._thread.submit(self._append, {})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._files, self._thread:
            self._writing.result()

    def write(self, tables: Mapping[str, pd.DataFrame]) -> None:
        self._writing.result()
        self._writing = self._thread.submit(self._append, tables)

    def _append(self, tables: Mapping[str, pd.DataFrame]) -> None:
        for stem, table in tables.items():
            if stem not in self._writers:
                kind = CsvWriter if self._form == "csv" else ParquetWriter
                self._writers[stem] = kind(self._folder / f"{stem}.{self._form}")
                self._files.callback(self._writers[stem].close)
            self._writers[stem].write(table)


def write_csv(frame: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write UTF-8 with numbers that read back exactly, and an apostrophe before any formula.

    The index is the first column, unless it is unnamed integers.
    """
    with CsvWriter(path) as writer:
        writer.write(frame)


def header_and_columns(frame: pd.DataFrame) -> tuple[list[str], list[pd.Series]]:
    named = list(frame.items())
    index = frame.index
    if len(index.names) > 1 or index.name is not None or (index.dtype.kind != "i" and len(index)):
        levels = enumerate(index.names)
        named[:0] = [(name or "", index.get_level_values(i).to_series()) for i, name in levels]
    return [str(name) for name, _ in named], [column for _, column in named]


def arrow_array(column: pd.Series) -> pa.Array:
    """In one piece, although pandas may hold it in chunks, or sparse."""
    is_sparse = isinstance(column.dtype, pd.SparseDtype)
    values = pa.array(pd.Series(column.to_numpy()) if is_sparse else column)
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def _csv_cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind == "b":
        return pc.if_else(arrow_array(column), "TRUE", "FALSE")
    if column.dtype.kind in "iu":
        return arrow_array(column).cast(pa.string())
    if column.dtype.kind == "f":
        return arrow_array(column.astype(float)).cast(pa.string())
    return _guarded(arrow_array(as_text(column)).cast(pa.string()))


def _guarded(text: pa.Array) -> pa.Array:
    formula = pc.and_not(
        pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS)
    )
    text = pc.if_else(formula, pc.binary_join_element_wise("'", text, ""), text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, _NEEDS_QUOTES), quoted, text)
