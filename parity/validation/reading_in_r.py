"""The user's file as R's own readers read it, told only the layout that the report prints."""

import codecs
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.evidence.source import Layout, LinesLeftOut, Source
from parity.rbridge.session import RSession
from parity.tables.options import ReadOptions
from parity.tables.parsing.scan import tidy_name

SCRIPTS = ("reading/files.R", "reading/values.R")
_FAMILIES = {"Excel": "sheet", **dict.fromkeys(["SPSS", "Stata", "SAS", "R"], "stored")}
# Where iconv's name is not Python's in capitals.
_ICONV = {
    "utf-8-sig": "UTF-8",
    "utf-16-le": "UTF-16LE",
    "utf-16-be": "UTF-16BE",
    "mac-roman": "MACINTOSH",
    "big5hkscs": "BIG5-HKSCS",
    "euc_jis_2004": "EUC-JISX0213",
}


@dataclass(frozen=True, eq=False)
class TableInR:
    frame: pd.DataFrame
    reader: str
    """Such as "base::scan"; empty if R has none for the file."""
    from_python: list[str]
    """The columns that R could not read, which are Python's."""
    rows: int
    """How many rows of data R found in the whole file, even if it read only a sample."""


def read_in_r(
    session: RSession,
    path: Path,
    source: Source,
    table: pd.DataFrame,
    options: ReadOptions,
    rows: Sequence[int] | None = None,
) -> TableInR:
    """`table` is Python's, of the same `rows` (from 0), and fills in what R has no reader for."""
    layout = source.layout or Layout()
    family = "text" if layout.separator else _FAMILIES.get(source.format)
    suffix = Path(layout.member or path.name).suffix.lower().removeprefix(".")
    found = None
    if layout.columns and family and suffix != "xlsb":
        arguments = {
            "path": str(path.resolve()),
            "family": family,
            "suffix": suffix,
            "layout": _told(layout) | {"decimal_asked": options.decimal or ""},
            "columns": [
                column.model_dump(exclude={"levels"})
                | {"missing_asked": options.missing_for(column.name)}
                for column in layout.columns
            ],
            "wanted": None if rows is None else np.asarray(rows) + 1,
        }
        # R's warnings are dropped, since they may quote a cell.
        reply = session.call("parity_read", arguments, *SCRIPTS)
        if reply.error is not None:
            raise InputError(f"R could not read {source.name}: {reply.error}")
        found = reply.value
    if found is None or not found["table"].shape[1]:
        return TableInR(table, "", list(table.columns), source.rows)

    own, columns, copied = found["table"], [], []
    for number, column in enumerate(layout.columns, 1):
        if (values := own.get(str(number))) is None:
            copied.append(column.name)
            values = table[column.name].reset_index(drop=True).reindex(own.index)
        elif column.read_as == "date":
            ticks = np.rint(values.to_numpy(dtype=float) * 1e6)
            values = pd.Series(np.where(np.isfinite(ticks), ticks, np.nan).astype("datetime64[us]"))
        columns.append(values)
    frame = pd.concat(columns, axis=1, keys=_names(layout, found["header"]))
    frame.index = table.index if len(frame) == len(table) else frame.index
    return TableInR(frame, found["reader"], copied, int(found["rows"]))


def _edges(left_out: Iterable[LinesLeftOut]) -> list[float]:
    """Each run's first line and the line after it, rising, with runs that overlap made one."""
    runs = [(run.first, np.inf if run.last is None else run.last + 1) for run in left_out]
    edges: list[float] = []
    for first, after in sorted(runs):
        if edges and first <= edges[-1]:
            edges[-1] = max(edges[-1], after)
        else:
            edges += [first, after]
    return edges


def _told(layout: Layout) -> dict[str, Any]:
    skipped = (run for run in layout.left_out if run.reason == "skipped" and run.last)
    name = codecs.lookup(layout.encoding).name if layout.encoding else ""
    return layout.model_dump(exclude={"columns"}) | {
        "encoding": _ICONV.get(
            name, name.upper().replace("ISO8859", "ISO-8859").replace("EUC_", "EUC-")
        ),
        "left_out": _edges(layout.left_out),
        "footnotes": _edges(run for run in layout.left_out if run.reason == "footnote"),
        "skipped": [line for run in skipped for line in range(run.first, (run.last or 0) + 1)],
    }


def _names(layout: Layout, header: list[str]) -> list[str]:
    """The name that R finds over each column, wherever Python says that it kept the file's own."""
    header = [tidy_name(name) for name in header]
    names = [column.name for column in layout.columns]
    # R's write.table gives the column of row names no cell in the header.
    if layout.separator and header and not header[-1] and names[0] not in header:
        header = ["", *header] if header[0] else header
    counts, over = Counter(header), dict(enumerate(header, 1))
    return [
        over.get(column.position) or column.name if counts[column.name] == 1 else column.name
        for column in layout.columns
    ]
