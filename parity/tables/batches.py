"""Reading a long CSV file or Parquet data set a batch of rows at a time."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self, TypeVar

import pandas as pd

from parity.doubts import refuse
from parity.errors import InputError
from parity.evidence.source import Source
from parity.progress import SILENT, Progress
from parity.tables.formats.compressed import open_member
from parity.tables.formats.dispatch import family_of, open_file, reading, source_of
from parity.tables.formats.parquet import count_cells, parquet_files
from parity.tables.grid import DeclaredKind, Grid, Sheet
from parity.tables.layout.header import find_table
from parity.tables.options import ReadOptions
from parity.tables.parsing.scan import Scan, Scanner, tidy_name, unique_names

_SAMPLE_BYTES = 1 << 20

Batch = TypeVar("Batch")


@dataclass(frozen=True)
class BatchedTable:
    """A table that stays on disk, as `open_batches` returns it.

    Attributes
    ----------
    source : Source
        The file's name, hash and size, and how it is read.
    columns : list of str
        The column names.
    labels, declared_kinds : dict
        The descriptions and kinds that the file gives its columns.
    """

    source: Source
    labels: dict[str, str]
    declared_kinds: dict[str, DeclaredKind]
    scan: Scan
    _path: Path
    _grid: Grid
    _scanner: Scanner
    _stamp: list[tuple[int, int]]

    @property
    def columns(self) -> list[str]:
        return list(self.scan.columns)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
        """Make one pass over the rows.

        Parameters
        ----------
        columns : sequence of str, optional
            The columns to read; all by default.

        Yields
        ------
        pandas.DataFrame
            The next rows, indexed by their position in the table.
        """
        yield from _ahead(self._frames(self.columns if columns is None else columns))

    def _frames(self, names: Sequence[str]) -> Iterator[pd.DataFrame]:
        start = 0
        with reading(self._path):
            for number, block in enumerate(self._grid.blocks()):
                # A look costs a step for each file, so a folder gets one every that many blocks.
                if number % len(self._stamp) == 0:
                    self._refuse_change()
                if len(block.lines):
                    yield self.scan.frame(self._scanner.cells_of(block), names, start)
                    start += len(block.lines)
            self._refuse_change()

    def _refuse_change(self) -> None:
        if _stamp(self._path) != self._stamp:
            raise InputError("It changed while it was being read. Run on a copy.")


@dataclass(frozen=True)
class OpenedTable:
    """A file whose header has been found, and whose rows are yet to be read."""

    path: Path
    grid: Grid
    stamp: list[tuple[int, int]]

    @classmethod
    def at(cls, path: Path, options: ReadOptions) -> Self:
        with reading(path):
            stamp, opened = _stamp(path), open_file(path, options)
            grid = find_table(opened, options) if isinstance(opened, Sheet) else opened
        return cls(path, grid, stamp)

    @property
    def names(self) -> list[str]:
        return unique_names([tidy_name(name) for name in self.grid.header])

    def scanned(
        self, options: ReadOptions, progress: Progress, unanalysed: Collection[str] | None
    ) -> BatchedTable:
        path, grid = self.path, self.grid
        expected = estimate_cells(path, options) or None
        with reading(path):
            scanner = Scanner(grid, options, unanalysed or ())
            for block in _ahead(grid.blocks()):
                scanner.add(block)
                progress.step(f"Reading {path.name}", scanner.rows * len(grid.header), expected)
            scan = scanner.finish()
            refuse(scan.doubts if unanalysed is None else [], dict(options))
            source = source_of(path, grid.format, (scan.rows, len(scan.columns)), [])
        described = scan.described(source, (), {}), scan.labels, scan.declared_kinds
        return BatchedTable(*described, scan, path, grid, scanner, self.stamp)


def open_batches(
    path: str | PathLike[str],
    options: ReadOptions | None = None,
    progress: Progress = SILENT,
    unanalysed: Collection[str] | None = None,
) -> BatchedTable:
    """Open a long CSV file or Parquet data set, to be read a batch of rows at a time.

    The whole file is scanned once, so that its last cell counts as much as its first.

    Parameters
    ----------
    path : str or path-like
        A file, or a folder of Parquet files.
    options : ReadOptions, optional
        How to read it: the ``input`` section of a `Settings`.
    progress : Progress, optional
        Is told how far the scan has come.
    unanalysed : collection of str, optional
        Columns whose doubts do not matter. If it is given, no doubt about a cell or a row is
        raised: the caller finds them in ``scan.doubts``.

    Returns
    -------
    BatchedTable
        Its batches, put together, equal what `read_table` gives.

    References
    ----------
    Shafranovich, Y. (2005). Common format and MIME type for comma-separated values (CSV) files.
    RFC 4180.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "shops.csv")
    ...     _ = path.write_text("shop,sales\\nNorth,12\\nSouth,30\\n")
    ...     table = open_batches(path)
    ...     print(sum(batch["sales"].sum() for batch in table.batches(["sales"])))
    42
    """
    options = options or ReadOptions()
    return OpenedTable.at(Path(path), options).scanned(options, progress, unanalysed)


def estimate_cells(path: str | PathLike[str], options: ReadOptions | None = None) -> int:
    """About rows × columns, without reading the rows; 0 for a file that is only read whole."""
    path, options = Path(path), options or ReadOptions()
    with reading(path):
        family = family_of(path)
        if options.matrix or family not in ("text", "compressed", "parquet"):
            return 0
        if family == "parquet":
            return count_cells(path)
        with path.open("rb") as file, ExitStack() as stack:
            packed = family == "compressed"
            text = stack.enter_context(open_member(file, options.sheet))[2] if packed else file
            sample, position = text.read(_SAMPLE_BYTES), file.tell()
        separators = options.separator or ",;\t| "
        cells = max(sample.count(mark.encode()) for mark in separators) + len(sample.splitlines())
        return cells * path.stat().st_size // max(position, 1)


def _ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Each batch is read on another thread while the caller works on the one before."""
    context = copy_context()

    def read() -> Batch | None:
        return context.run(next, batches, None)

    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(read)
        while (batch := coming.result()) is not None:
            coming = reader.submit(read)
            yield batch


def _stamp(path: Path) -> list[tuple[int, int]]:
    return [(about.st_size, about.st_mtime_ns) for about in map(Path.stat, parquet_files(path))]
