"""A Parquet file, or a folder of them as Spark and warehouses write it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from parity.errors import InputError
from parity.evidence.source import Layout
from parity.evidence.values import note
from parity.tables.grid import BLOCK_CELLS, Grid, RowBlock, check_width, listed, quoted

_BINARY = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary)


def parquet_files(path: Path) -> list[Path]:
    """In order of name, without the markers, checksums and notes that lie among them."""
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in (".parquet", ".parq", ".pq", "")
        and not any(part.startswith(("_", ".")) for part in file.relative_to(path).parts)
        and file.is_file()
        and (file.suffix or is_parquet(file))
    ]
    if not files:
        raise InputError("It is a folder with no Parquet files. Give the path of a table.")
    return files


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def count_cells(path: Path) -> int:
    sizes = map(pq.read_metadata, parquet_files(path))
    return sum(size.num_rows * size.num_columns for size in sizes)


def open_parquet(path: Path) -> Grid:
    files = parquet_files(path)
    schema = pq.read_schema(files[0])
    check_width(len(schema))
    for file in files[1:]:
        _check_same_columns(schema, pq.read_schema(file), files[0], file)
    unusable = [column.name for column in schema if not _is_usable(column.type)]
    # pandas stores its index last.
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    stored = sorted(
        (name for name in schema.names if name not in unusable), key=lambda name: name not in index
    )
    if repeated := [name for name in stored if len(schema.get_all_field_indices(name)) > 1]:
        raise InputError(f"Two columns are named {quoted(repeated[0])}. Rename one of them.")
    keys = [_partition_keys(file, path) for file in files]
    partitions = [name for name in keys[0] if name not in schema.names]

    def blocks() -> Iterator[RowBlock]:
        line = 1
        for file, key in zip(files, keys, strict=True):
            with pq.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False) as reader:
                # Threads of its own would double the work, for blocks as small as these.
                rows = BLOCK_CELLS // len(schema)
                for batch in reader.iter_batches(rows, columns=stored, use_threads=False):
                    size = len(batch)
                    constant = [pa.scalar(key.get(name), pa.string()) for name in partitions]
                    columns = [
                        *batch.select(stored).columns,
                        *(pa.repeat(c, size) for c in constant),
                    ]
                    yield RowBlock(np.arange(line, line + size), columns)
                    line += size

    notes = [note("tables.parquet_folder", count=len(files))] if path.is_dir() else []
    if unusable:
        notes.append(note("tables.unusable_columns", columns=listed(unusable)))
    header = ["" if name.startswith("__index_level_") else name for name in stored]
    positions = {name: at for at, name in enumerate(schema.names + partitions, 1)}
    layout = Layout(columns_left_out=[positions[name] for name in unusable])
    used = [positions[name] for name in stored + partitions]
    return Grid("Parquet", header + partitions, blocks, notes, layout, used)


def _is_usable(kind: pa.DataType) -> bool:
    extension = isinstance(kind, pa.BaseExtensionType)
    return not (extension or pa.types.is_nested(kind) or any(test(kind) for test in _BINARY))


def _check_same_columns(schema: pa.Schema, other: pa.Schema, first: Path, file: Path) -> None:
    def kinds(columns: pa.Schema) -> set[tuple[Any, ...]]:
        tests = (_is_usable, pa.types.is_temporal, pa.types.is_dictionary)
        return {(column.name, *(test(column.type) for test in tests)) for column in columns}

    empty = {column.name for column in (*schema, *other) if pa.types.is_null(column.type)}
    differing = set(schema.names) ^ set(other.names)
    differing |= {name for name, *_ in kinds(schema) ^ kinds(other)} - empty
    if differing:
        raise InputError(
            f"{first.name} and {file.name} differ in column {quoted(min(differing))}. Every file "
            "in the folder must have the same columns."
        )


def _partition_keys(file: Path, folder: Path) -> dict[str, str | None]:
    """The values in folder names such as year=2024."""
    within = file.relative_to(folder)
    names = [part.partition("=")[0] for part in within.parts[:-1] if "=" in part]
    scheme = ds.HivePartitioning(pa.schema([(name, pa.string()) for name in names]))
    values = ds.get_partition_keys(scheme.parse(within.as_posix()))
    return {name: values.get(name) for name in names}
