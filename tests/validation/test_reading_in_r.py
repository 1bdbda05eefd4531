"""R reads the file that Python read, from its layout alone, and finds the same table."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

from parity.errors import InputError
from parity.evidence.source import LinesLeftOut
from parity.tables.options import ReadOptions
from parity.tables.read import load_table
from parity.validation.reading_in_r import read_in_r
from tests.support import DATA
from tests.tables.test_columns import NUMBERS, text_of
from tests.tables.test_formats import FRAME, save_workbook
from tests.tables.test_layout import BODY, CLEAN, FORMS, HEADER


@pytest.fixture
def same(r, tmp_path):
    def check(content, encoding="utf-8", from_python=(), **options):
        path = content
        if isinstance(content, str):
            (path := tmp_path / "t.csv").write_bytes(content.encode(encoding))
            options |= {} if encoding == "utf-8" else {"encoding": encoding}
        table = load_table(path, ReadOptions(**options))
        # R must not be able to pass by handing back what it was given.
        given = table.frame.assign(
            **{name: None for name in table.frame if name not in from_python}
        )
        found = read_in_r(r, path, table.source, given, ReadOptions(**options))
        assert found.from_python == list(from_python)
        assert_frame_equal(found.frame, table.frame, check_dtype=False, rtol=1e-14, atol=0)
        assert found.rows == len(table.frame)
        return found

    return check


@pytest.mark.parametrize("form", FORMS)
def test_every_saved_form(same, form):
    assert same(FORMS[form]).reader == "base::scan"


@pytest.mark.parametrize("cells", [cells for cells, _ in NUMBERS])
def test_every_spelling_of_a_number(same, cells):
    same(text_of(cells))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN.replace("Lima", '"Lima'), {"skip_lines": [4]}),
        (CLEAN.replace("Oslo", '"').replace("Pune", '"'), {"skip_lines": [2, 5]}),
        (CLEAN.replace("Lima", '"Lima\nPeru"'), {"skip_lines": [4]}),
        (CLEAN.replace("Lima", '5" pipe').replace("Oslo", '"a ""b"",\n\nc"'), {}),
        (CLEAN + "Rome,1.5\n", {"data_lines": [6]}),
        (CLEAN + "x,y,z,w\n" + BODY, {"last_line": 5}),
        (BODY, {"header": False}),
        ('"a" "t"\n"u" 1 "NA"\n"v" NA NA\n"w" 2 "x \\"y\\" z"\n', {}),
        (text_of(["1", "None", "2", "-99.0"]), {"word_values": {"None": 0}, "missing": [-99]}),
        ("a;b;c\n2,5;1;1.000\n-99;-99;-99\n1,25;9999;999\n", {"missing": [-99.0, -9.9, 9.99]}),
        ("a;b\n2,5;1\n9999;9999\n", {"missing": ["9.999"]}),
        ("a,b\n2.5,1\n-9.5,9999\n", {"missing": ["-9,5", "9,999"]}),
        (text_of(["1.5", "<0.5", "2,5", "0x1A", "3 kg"]), {"number_columns": ["x"]}),
        (text_of(["NORTH", " North ", "North", "Cafe\u0301", "NA"]), {}),
        (text_of(["TRUE", "false", "NA"]), {}),
        (text_of(["31.01.2024 13:30", "1.2.2024 0:00:05.25", "-"]), {}),
        (text_of(["31 January 2024", "01FEB2024"]), {}),
        (text_of(["Jan 31, 2024 10:15", "Feb 1, 2024"]), {}),
        (text_of(["1/31/24 1:30 PM", "2/1/24 12:00:00 AM"]), {}),
        (text_of(["9999-12-31", "2024年1月31日", "2024-01-31T13:30:00Z"]), {}),
    ],
)
def test_settings_and_awkward_cells(same, text, options):
    same(text, **options)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("收入", it) for it in ("gbk", "big5hkscs", "utf-16", "utf-16-le", "utf-8-sig")),
        *(("売上", it) for it in ("cp932", "euc_jp")),
        *(("Größe", it) for it in ("cp1252", "mac_roman", "latin1", "cp1250")),
    ],
)
def test_encodings(same, name, encoding):
    same(f"{name},b\n1,{name}\n2,x\n", encoding)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("labelled_refused.dta", {"missing": ["Refused"]}),
        ("region.dta", {}),
        ("spss_all_nominal.sav", {}),
        ("stray_space.xlsx", {}),
        ("two_tables.xlsx", {"last_line": 32}),
        ("surveymonkey_text.csv", {"date_order": "mdy"}),
        ("japanese-two-headers/data.csv", {}),
        ("german_thousands.txt", {"decimal": ","}),
        ("multiline_address.csv", {}),
    ],
)
def test_files_as_people_bring_them(same, name, options):
    same(DATA / "reading" / name, **options)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        *((f"t.csv.{it}", pd.DataFrame.to_csv) for it in ("gz", "bz2", "xz", "zip")),
        ("t.xlsx", lambda frame, path: frame.to_excel(path, startrow=2, startcol=1)),
        ("t.sav", pyreadstat.write_sav),
        ("t.xpt", pyreadstat.write_xport),
    ],
)
def test_formats(same, tmp_path, name, write):
    write(FRAME.assign(day=pd.date_range("2024-01-01 12:00", periods=4)), tmp_path / name)
    same(tmp_path / name)


def test_r_objects(same, r, tmp_path):
    script = """d <- data.frame(iris[c(1, 51, 101), ], ok = c(TRUE, NA, FALSE), day = Sys.Date())
        rownames(d) <- letters[1:3]; saveRDS(d, "d.rds")
        m <- state.x77; save(d, m, file = "b.rda")"""
    (tmp_path / "w.R").write_text(f"local({{{script}\nNULL}})")
    r.call("source", {"file": str(tmp_path / "w.R"), "chdir": True})
    assert same(tmp_path / "d.rds").reader == "base::readRDS"
    same(tmp_path / "b.rda", sheet="m")


def test_what_r_cannot_read_is_named(same, tmp_path):
    FRAME.to_parquet(tmp_path / "t.parquet")
    assert same(tmp_path / "t.parquet", from_python=list(FRAME)).reader == ""
    same(text_of(["Monday, January 1st, 2024"]), from_python=["x"])
    rows = [["a", "b", "c"], [1, "x", "1,5"], [2, 1.25, 2.5], [3, "y", 1], [4, "z", 2], [5, "w", 3]]
    same(save_workbook(tmp_path / "t.xlsx", Data=rows), from_python=["b"], decimal=",")


@pytest.mark.parametrize("fault", [{"last_line": 4}, {"first_line": 3}])
def test_r_finds_a_row_that_python_lost(r, tmp_path, fault):
    (path := tmp_path / "t.csv").write_text(CLEAN, "utf-8")
    table = load_table(path)
    source = table.source.model_copy(
        update={"layout": table.source.layout.model_copy(update=fault)}
    )
    assert len(read_in_r(r, path, source, table.frame[:3], ReadOptions()).frame) == 4


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_r_does_not_take_a_row_for_a_footnote(r, tmp_path, name):
    frame, path = pd.DataFrame({"a": [1.5, 2, 7, 4], "b": [3, 1, 4, 9]}), tmp_path / name
    if name == "t.csv":
        frame.to_csv(path, index=False)
    else:
        save_workbook(path, Data=[list(frame), *frame.to_numpy().tolist()])
    source = load_table(path).source
    lost = {"left_out": [LinesLeftOut(reason="footnote", first=5, last=5)], "last_line": 4}
    source = source.model_copy(update={"layout": source.layout.model_copy(update=lost)})
    assert len(read_in_r(r, path, source, frame[:3], ReadOptions()).frame) == 4


def test_r_finds_names_over_the_wrong_columns(r, tmp_path):
    (path := tmp_path / "t.csv").write_text(CLEAN, "utf-8")
    table = load_table(path)
    path.write_text(HEADER.replace("income,rate", "rate,income") + BODY, "utf-8")
    assert list(read_in_r(r, path, table.source, table.frame, ReadOptions()).frame)[1:3] == [
        "rate",
        "income",
    ]
    path.unlink()
    with pytest.raises(InputError, match=r"R could not read t\.csv"):
        read_in_r(r, path, table.source, table.frame, ReadOptions())


def test_a_sample_of_a_long_table(r, tmp_path):
    frame = pd.DataFrame({"x": np.arange(2400) / 4, "y": np.arange(2400) % 7, "text": "a\nb"})
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    table, rows = load_table(path), [0, 7, 1999, 2399]
    found = read_in_r(r, path, table.source, table.frame.iloc[rows], ReadOptions(), rows)
    assert_frame_equal(found.frame, frame.iloc[rows], check_dtype=False)
    assert found.rows == 2400


@pytest.mark.parametrize("mistake", [{"missing": ["7"]}, {"decimal": ",", "grouping": ""}])
def test_r_does_not_follow_a_layout_that_changes_a_valid_number(r, tmp_path, mistake):
    right = [6000, 7, 1250]
    (path := tmp_path / "t.csv").write_text('sales,rate\n"6,000",2.5\n7,1\n"1,250",0.75\n')
    table = load_table(path)
    sales, rate = table.source.layout.columns
    layout = table.source.layout.model_copy(
        update={"columns": [sales.model_copy(update=mistake), rate]}
    )
    source = table.source.model_copy(update={"layout": layout})
    assert read_in_r(r, path, source, table.frame, ReadOptions()).frame["sales"].tolist() == right
    asked = ReadOptions(**{key: mistake[key] for key in mistake if key != "grouping"})
    assert read_in_r(r, path, source, table.frame, asked).frame["sales"].tolist() != right


def test_a_word_that_stands_for_a_number_does_not_hide_the_files_decimal_mark(same):
    text = "level\tcount\n2,5\t1.234\n<0,5\t2.345\n1,25\t4.567\n"
    assert same(text, word_values={"<0,5": 0.25}).frame["count"].tolist() == [1234, 2345, 4567]
