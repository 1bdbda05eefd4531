"""Writing tables as the sheets of an Excel workbook, in which users' text stays text.

XlsxWriter makes the workbook and its empty sheets. Their rows are put in afterwards, a column at a
time: cell by cell it takes ten times as long, and gives a number 16 digits where 17 may be needed.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from io import BytesIO
from os import PathLike
from pathlib import Path
from unicodedata import east_asian_width
from xml.sax.saxutils import escape
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from parity.messages import catalogue
from parity.tables.write import arrow_array, header_and_columns
from parity.text_dtype import as_text

# Excel's own limits are 1,048,576 rows and 16,384 columns. Long before the first, a workbook
# takes minutes to open.
MAX_SHEET_CELLS = 1_000_000
MAX_SHEET_COLUMNS = 16_384
_MAX_CELL_TEXT = 32_767
# What XML cannot hold is spelt _x001F_, and so is the underscore of text that looks like that.
_SPELT_OUT = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SHEET_DATA = re.compile(rb"<sheetData>.*</sheetData>", re.DOTALL)


def write_workbook(
    sheets: Mapping[str, pd.DataFrame], path: str | PathLike[str], language: str = "en"
) -> None:
    """Write one sheet per table. The sheet of a table that is too large points to its CSV file."""
    empty, tables = BytesIO(), {}
    with xlsxwriter.Workbook(empty, {"in_memory": True}) as book:
        if epoch := os.environ.get("SOURCE_DATE_EPOCH"):
            book.set_properties({"created": datetime.fromtimestamp(int(epoch), UTC)})
        bold = book.add_format({"bold": True, "bottom": 1})
        titles = _sheet_titles(sheets)
        for number, (title, frame) in enumerate(zip(titles, sheets.values(), strict=True), 1):
            sheet = book.add_worksheet(title)
            header, columns = header_and_columns(frame)
            if len(header) > MAX_SHEET_COLUMNS or len(frame) * len(header) > MAX_SHEET_CELLS:
                size = {"rows": len(frame), "columns": len(header)}
                sheet.write_string(0, 0, catalogue(language).say("tables.sheet_too_large", **size))
            elif header:
                sheet.freeze_panes(1, 1)
                for position, (name, column) in enumerate(zip(header, columns, strict=True)):
                    sheet.set_column(position, position, _column_width(name, column))
                # The corners give the sheet its extent, and the workbook its style number 1.
                sheet.write_blank(0, 0, None, bold)
                sheet.write_blank(len(frame), len(header) - 1, None, bold)
                tables[f"xl/worksheets/sheet{number}.xml"] = header, columns
    # Written in one piece: on a full disk, a half-made zip file complains when it is collected.
    filled = BytesIO()
    with ZipFile(empty) as parts, ZipFile(filled, "w") as packed:
        for part in parts.infolist():
            content = parts.read(part)
            if part.filename in tables:
                before, after = _SHEET_DATA.split(content)
                rows = _rows(*tables[part.filename])
                content = b"".join([before, b"<sheetData>", rows, b"</sheetData>", after])
            packed.writestr(part, content, compresslevel=1)
    Path(path).write_bytes(filled.getbuffer())


def _rows(header: Sequence[str], columns: Sequence[pd.Series]) -> bytes:
    letters = [xl_col_to_name(position) for position in range(len(header))]
    heads = (f'<c r="{at}1" s="1"{_text(name)}' for at, name in zip(letters, header, strict=True))
    numbers = pa.array(np.arange(len(columns[0])) + 2).cast(pa.string())
    cells = [
        _joined(f'<c r="{letter}', numbers, '"', _contents(column))
        for letter, column in zip(letters, columns, strict=True)
    ]
    rows = _joined('<row r="', numbers, '">', *cells, "</row>", null_handling="skip")
    body = pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "")[0].as_buffer()
    return b"".join([f'<row r="1">{"".join(heads)}</row>'.encode(), body])


def _contents(column: pd.Series) -> pa.Array:
    """Each cell's XML from after its address; null where it is empty."""
    if column.dtype.kind == "O":
        column = column.astype(object).convert_dtypes()
    if column.dtype.kind == "b":
        return pc.if_else(arrow_array(column), ' t="b"><v>1</v></c>', ' t="b"><v>0</v></c>')
    if column.dtype.kind in "iuf":
        values = arrow_array(column.astype(float) if column.dtype.kind == "f" else column)
        finite = _joined("><v>", values.cast(pa.string()), "</v></c>")
        infinite = pc.if_else(pc.equal(pc.sign(values), 1), _text("inf"), _text("-inf"))
        return pc.if_else(pc.is_finite(values), finite, infinite)
    # Dates go as ISO text: Excel's own begin in 1900 and have no time zone.
    codes, distinct = as_text(column).factorize()
    return pa.array(map(_text, distinct), pa.string()).take(pa.array(codes, mask=codes < 0))


def _text(text: str) -> str:
    # Excel counts in UTF-16, where a rare Chinese character or an emoji takes two places.
    text = text.encode("utf-16-le")[: 2 * _MAX_CELL_TEXT].decode("utf-16-le", "ignore")
    spelt = _SPELT_OUT.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    return f' t="inlineStr"><is><t xml:space="preserve">{escape(spelt)}</t></is></c>'


def _joined(*parts: pa.Array | str, **options: str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "", **options)


def _column_width(name: str, column: pd.Series) -> int:
    texts = [] if column.dtype.kind in "biuf" else as_text(column.iloc[:200]).dropna().tolist()
    widths = (
        sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
        for text in (name, *texts)
    )
    return min(60, max(10, *widths) + 2)


def _sheet_titles(names: Iterable[str]) -> list[str]:
    """Titles that Excel accepts: 31 characters at most, none of `[]:*?/\\`, unique in any case."""
    titles: dict[str, str] = {}
    for name in names:
        title = stem = re.sub(r"[\[\]:*?/\\\x00-\x1f]", "_", name)[:31].strip("'") or "Sheet"
        copy = 1
        while title.lower() in titles:
            copy += 1
            title = f"{stem[:25]} ({copy})"
        titles[title.lower()] = title
    return list(titles.values())
