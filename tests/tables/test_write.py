import csv
from contextlib import closing

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from parity.tables.read import read_table
from parity.tables.write import CsvWriter, ParquetWriter, write_csv
from parity.tables.write_workbook import MAX_SHEET_CELLS, write_workbook

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1+1", '=HYPERLINK("x","y")']


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_numbers_read_back_exactly(tmp_path_factory, values):
    path = tmp_path_factory.getbasetemp() / "exact.csv"
    write_csv(pd.DataFrame({"x": values}), path)
    assert [float(cell) for (cell,) in rows_of(path)[1:]] == values


def test_every_dtype_and_its_gaps(tmp_path):
    frame = pd.DataFrame(
        {
            "收入": [-1.5, np.nan],
            "n": [-1, 2],
            "flag": [True, False],
            "text": ['a,"b"\nc', None],
            "level": pd.Categorical([None, "low"]),
            "day": pd.to_datetime(["2024-01-31", None]),
            "mixed": pd.Series([-0.1 - 0.2, "x"], dtype=object),
        }
    )
    write_csv(frame, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith("\ufeff收入,n,".encode())
    assert rows_of(tmp_path / "t.csv")[1:] == [
        ["-1.5", "-1", "TRUE", 'a,"b"\nc', "", "2024-01-31", "-0.30000000000000004"],
        ["", "2", "FALSE", "", "low", "", "x"],
    ]


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_formula_is_text_in_cells_levels_headers_and_row_names(tmp_path, formula):
    frame = pd.DataFrame({formula: [formula], "c": pd.Categorical([formula])}, index=[formula])
    write_csv(frame, tmp_path / "t.csv")
    safe = "'" + formula
    assert rows_of(tmp_path / "t.csv") == [["", safe, "c"], [safe, safe, safe]]


def test_written_tables_read_back_as_they_were(tmp_path):
    frame = pd.DataFrame(
        {
            "-log10(p)": [0.1 + 0.2, 1 / 3, 1e-300],
            "text": ["=1+1", "@home", "'s-Hertogenbosch"],
            "zip": ["01234", "00501", "90210"],
        }
    )
    write_csv(frame, tmp_path / "t.csv")
    write_workbook({"t": frame}, tmp_path / "t.xlsx")
    for name in ("t.csv", "t.xlsx"):
        pd.testing.assert_frame_equal(read_table(tmp_path / name), frame, check_exact=True)


def test_row_numbers_are_left_out_unless_named(tmp_path):
    frame = pd.DataFrame({"x": [1, 2]}, index=[4, 7])
    write_csv(frame, tmp_path / "a.csv")
    write_csv(frame.rename_axis("row"), tmp_path / "b.csv")
    assert rows_of(tmp_path / "a.csv") == [["x"], ["1"], ["2"]]
    assert rows_of(tmp_path / "b.csv") == [["row", "x"], ["4", "1"], ["7", "2"]]


def test_batches_give_the_same_file(tmp_path):
    frame = pd.DataFrame({"x": np.linspace(0, 1, 7), "t": list("abcdefg")})
    write_csv(frame, tmp_path / "whole.csv")
    with CsvWriter(tmp_path / "parts.csv") as writer:
        for part in (frame[:3], frame[3:3], frame[3:]):
            writer.write(part)
        with pytest.raises(ValueError, match="same columns"):
            writer.write(frame[["x"]])
    assert (tmp_path / "parts.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers(tmp_path):
    texts = ["=1+1", "{=A1}", "007", "<r><t>x</t></r>"]
    frame = pd.DataFrame({"=a": texts, "x": [0.25, np.nan, np.inf, -3]})
    write_workbook({"a/b": frame, "A?B": frame}, tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert book.sheetnames == ["a_b", "A_B (2)"]
    assert [(c.value, c.data_type) for c in book.active["A"]] == [(t, "s") for t in ["=a", *texts]]
    assert [cell.value for cell in book.active["B"]] == ["x", 0.25, None, "inf", -3]


def test_a_table_too_large_for_a_sheet_is_never_cut_short(tmp_path):
    frame = pd.DataFrame({"x": np.zeros(MAX_SHEET_CELLS + 1)})
    write_workbook({"scores": frame}, tmp_path / "t.xlsx")
    ((sentence,),) = openpyxl.load_workbook(tmp_path / "t.xlsx").active.values
    assert "1,000,001 rows" in sentence


def test_a_workbook_is_reproducible(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    for name in "ab":
        write_workbook({"t": pd.DataFrame({"x": [1.5]})}, tmp_path / f"{name}.xlsx")
    assert (tmp_path / "a.xlsx").read_bytes() == (tmp_path / "b.xlsx").read_bytes()
    properties = openpyxl.load_workbook(tmp_path / "a.xlsx").properties
    assert str(properties.created) == str(properties.modified) == "1970-01-02 00:00:00"


def test_a_workbook_gives_back_every_kind_of_cell(tmp_path):
    texts = [" a & <b> ", "x\x01y\r\nz", "_x0041_", "東京\U00020bb7", None]
    frame = pd.DataFrame(
        {
            "<r>text</r>": texts,
            "float": [0.1 + 0.2, 5e-324, -1.7976931348623157e308, -np.inf, np.nan],
            "count": pd.array([1, None, -3, 0, 2**40], "Int64"),
            "flag": pd.Series([True, None, False, True, True], dtype=object),
            "grade": pd.Categorical([1.5, 2, None, 2, 1.5]),
            "day": pd.to_datetime(["1850-02-03", None, *["2024-01-01"] * 3]),
            "nothing": [None] * 5,
        }
    )
    write_workbook({"t": frame, "no rows": frame[:0], "void": pd.DataFrame()}, tmp_path / "t.xlsx")
    with CalamineWorkbook.from_path(tmp_path / "t.xlsx") as book:
        sheets = [book.get_sheet_by_index(at, load_merged_cells=False) for at in range(3)]
        cells, no_rows, void = (sheet.to_python() for sheet in sheets)
    assert [list(column) for column in zip(*cells, strict=True)] == [
        ["<r>text</r>", *texts[:4], ""],
        ["float", *frame["float"][:3], "-inf", ""],
        ["count", 1, "", -3, 0, 2**40],
        ["flag", True, "", False, True, True],
        ["grade", 1.5, 2, "", 2, 1.5],
        ["day", "1850-02-03", "", *["2024-01-01"] * 3],
        ["nothing", *[""] * 5],
    ]
    assert (no_rows, void) == ([list(frame)], [])
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx", read_only=False)["t"]
    assert (sheet["G1"].font.bold, sheet["A2"].font.bold, sheet.freeze_panes) == (True, False, "B2")


def test_columns_in_chunks_and_sparse_ones_are_written_like_any_other(tmp_path):
    plain = pd.DataFrame({"n": [0, 7], "flag": [True, False], "x": [0.5, 0], "word": ["a", "b"]})
    arrow = plain.convert_dtypes(dtype_backend="pyarrow")
    chunked = pd.concat([arrow[:1], arrow[1:]])
    sparse = plain.assign(
        **{name: pd.arrays.SparseArray(plain[name]) for name in ["n", "flag", "x"]}
    )
    for frame in (chunked, sparse):
        write_csv(frame, tmp_path / "t.csv")
        write_workbook({"t": frame}, tmp_path / "t.xlsx")
        with closing(ParquetWriter(tmp_path / "t.parquet")) as writer:
            writer.write(frame)
        for name in ("t.csv", "t.xlsx", "t.parquet"):
            assert read_table(tmp_path / name).to_dict() == plain.to_dict()


def test_a_cell_is_no_longer_than_excel_can_open(tmp_path):
    write_workbook({"t": pd.DataFrame({"x": ["\U00020bb7" * 20_000]})}, tmp_path / "t.xlsx")
    assert openpyxl.load_workbook(tmp_path / "t.xlsx").active["A2"].value == "\U00020bb7" * 16_383
