"""The code that reads a file as R read it, and that reads back a value saved from R."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.migration.trace.recording import FileRead
from parity.migration.translate.literals import is_labelled, literal
from parity.tables.write import write_csv

_SEPARATORS = {
    **dict.fromkeys(("read.csv", "read_csv", "fread", "read_delim"), ","),
    **dict.fromkeys(("read.csv2", "read_csv2"), ";"),
    **dict.fromkeys(("read.delim", "read.delim2", "read_tsv"), "\t"),
    **dict.fromkeys(("read.table", "read_table", "read_table2"), r"\s+"),
}
_WORKBOOKS = ("read_excel", "read_xlsx", "read_xls", "read.xlsx")
_ONLY_NA = ", keep_default_na=False, na_values=['', 'NA']"
_EXTRAS = (
    *("", _ONLY_NA, ", skipinitialspace=True", ', quotechar="\'"', ", comment='#'"),
    *(", encoding_errors='backslashreplace'", ", index_col=False"),
    # readr takes "1,200" for a number.
    *(", thousands=','", f", thousands=','{_ONLY_NA}"),
)
# readxl passes over empty rows above the table.
_SHEET_EXTRAS = (*_EXTRAS[:2], *(f", skiprows={rows}" for rows in range(1, 5)))
_CODED = {"read_sav": "spss", "read_spss": "spss", "read.spss": "spss", "read_dta": "stata"}
READERS = (
    *("vroom", "import", "read_parquet", "readJPEG", "readPNG"),
    *_SEPARATORS,
    *_WORKBOOKS,
    *(
        "read_rds",
        "readRDS",
        "read_sav",
        "read_spss",
        "read.spss",
        "read_dta",
        "read.dta",
        "read_sas",
    ),
)


def readers(
    read: FileRead, path: str, in_r: pd.DataFrame, minds_blanks: bool, name: str = ""
) -> Iterator[str]:
    """Candidates, the plainest first. `path` is the code for the copy's path.

    `minds_blanks`: whether it would change a result if a blank word were taken as missing. `name`
    is the table's, in a file that holds several.
    """
    given = read.options
    missing = given.get("na.strings", given.get("na"))
    options: dict[str, Any] = {}
    functions = ["pd.read_csv"]
    if read.reader in _SEPARATORS:
        separator = given.get("sep", given.get("delim", _SEPARATORS[read.reader])) or r"\s+"
        decimal = given.get("dec", "," if read.reader.endswith("2") else ".")
        options = {
            "sep": None if separator == "," else separator,
            "decimal": None if decimal == "." else decimal,
            "encoding": _encoding(given.get("fileEncoding")),
            "comment": given.get("comment.char") or None,
        }
        if any(dtype.kind == "b" for dtype in in_r.dtypes):
            options |= {"true_values": ["T"], "false_values": ["F"]}
        has_words = not all(dtype.kind in "biuf" for dtype in in_r.dtypes)
        if read.reader.startswith("read.") and has_words:
            functions.insert(0 if minds_blanks else 1, "read_text_table")
    elif read.reader in _WORKBOOKS:
        functions = ["pd.read_excel"]
        sheet = given.get("sheet", given.get("sheetIndex", given.get("sheetName")))
        sheet = int(sheet) - 1 if isinstance(sheet, int | float) else sheet
        sheet = str(given.get("range", "")).rpartition("!")[0] or sheet
        options = {"sheet_name": sheet or None, "engine": "calamine"}
    if options:
        options |= {
            "skiprows": given.get("skip", given.get("startRow", 1) - 1) or None,
            "nrows": given.get("nrows", given.get("n_max")),
            "na_values": [missing] if isinstance(missing, str | float) else missing,
            **_cells(given.get("range")),
        }
        spelt = "".join(f", {k}={literal(v)}" for k, v in options.items() if v is not None)
        row_names = 1 if given.get("rowNames") else given.get("row.names")
        if isinstance(row_names, int | float | str):
            index = row_names if isinstance(row_names, str) else int(row_names) - 1
            spelt += f", index_col={literal(index)}"
        for extra in _EXTRAS if read.reader in _SEPARATORS else _SHEET_EXTRAS:
            for function in functions:
                if given.get("header") is not False:
                    yield f"{function}({path}{spelt}{extra})"
                bare = f"{function}({path}{spelt}{extra}, header=None)"
                for prefix in ("V", "X", "..."):
                    if str(in_r.columns[-1]).removeprefix(prefix).isdigit():
                        yield numbered_columns(bare, prefix)
                yield bare
                if given.get("fill") and read.reader == "read.table":
                    yield f"{bare[:-1]}, names=range({in_r.shape[1]}))"
    yield f"parity.read_table({path})"
    if read.reader in _CODED:
        yield f"pd.read_{_CODED[read.reader]}({path}, convert_categoricals=False)"
    if name:
        yield f"parity.read_table({path}, sheet={literal(name)})"
    for which in ("", f", sheet={literal(name)}") if name else ("",):
        yield f"parity.read_table({path}{which}).set_index('row')"


def numbered_columns(table: str, prefix: str) -> str:
    """As R names the columns of a table that has no names."""
    return f"{table}.rename(columns=lambda _l_at: '{prefix}{{}}'.format(_l_at + 1))"


def _cells(cells: Any) -> dict[str, Any]:
    """readxl's `range = "B2:H31"`."""
    found = (
        re.fullmatch(r"(?:.*!)?([A-Z]+)(\d+):([A-Z]+)(\d+)", cells)
        if isinstance(cells, str)
        else None
    )
    if not found:
        return {}
    first, last = int(found[2]), int(found[4])
    return {
        "usecols": f"{found[1]}:{found[3]}",
        "skiprows": first - 1 or None,
        "nrows": last - first,
    }


def _encoding(name: str | None) -> str | None:
    return None if not name or name.upper().startswith(("UTF-8", "UTF8")) else name.lower()


def savers(value: Any, folder: Path, where: str, stem: str) -> Iterator[tuple[str, str]]:
    """Writes the value as CSV and then, if that will not do, as Parquet. Gives file and code.

    `where` is the port's name for the folder.
    """
    frame = pd.DataFrame({"value": value} if np.ndim(value) == 1 else value)
    labelled = is_labelled(frame)
    frame = frame if labelled else frame.reset_index(drop=True)
    ending = "['value']" if np.ndim(value) == 1 else ""
    if isinstance(frame.columns, pd.RangeIndex):
        frame = frame.rename(columns=lambda at: f"V{at + 1}")
        ending = "" if labelled else ".to_numpy()"
    if not any(map(_has_order, frame.dtypes)):
        name = f"{stem}.csv"
        write_csv(frame, folder / name)
        call = f"pd.read_csv({where} / {name!r}{', index_col=0' if labelled else ''}"
        for precision in ("", ", float_precision='round_trip'"):
            yield name, with_factors(f"{call}{precision})", frame) + ending
    name = f"{stem}.parquet"
    frame.to_parquet(folder / name)
    yield name, f"pd.read_parquet({where} / {name!r}){ending}"


def with_factors(code: str, in_r: pd.DataFrame) -> str:
    factors = [name for name, dtype in in_r.dtypes.items() if dtype == "category"]
    pairs = ", ".join(f"{literal(name)}: 'category'" for name in factors)
    return f"{code}.astype({{{pairs}}})" if factors else code


def _has_order(dtype: Any) -> bool:
    """Whether a factor has more to it than its words, which is all that a CSV file keeps."""
    return isinstance(dtype, pd.CategoricalDtype) and (
        bool(dtype.ordered) or not dtype.categories.is_monotonic_increasing
    )
