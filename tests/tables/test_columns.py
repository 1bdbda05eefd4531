"""What the cells of a column are taken to be."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parity.errors import InputError, ParityWarning
from parity.tables.read import read_table

nan = np.nan
VARIED = [f"{at}.5" for at in range(30)]
RATINGS = list("12345") * 8


def text_of(cells, separator="\t", beside="7"):
    rows = (f'k{at}{separator}"{cell}"{separator}{beside}\n' for at, cell in enumerate(cells))
    return separator.join(["key", "x", "y\n"]) + "".join(rows)


@pytest.fixture
def column(saved):
    def read(cells, separator="\t", beside="7", **options):
        return read_table(saved(text_of(cells, separator, beside)), **options)["x"]

    return read


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1\u00a0234,5", "2 000"], [1234.5, 2000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["8.2%", "100 %", "-5％"], [0.082, 1, -0.05]),
        (["$1,200.50", "-$3", "$-4", "($5.00)", "6"], [1200.5, -3, -4, -5, 6]),
        (["12,5 €", "-3 €"], [12.5, -3]),
        (["¥1200", "￥30"], [1200, 30]),
        (["\\1,200.5", "\\30"], [1200.5, 30]),
        ([" $ 12.50 ", " $-   ", "$ (3.00)"], [12.5, 0, -3]),
        (["12,5 €", "-   €"], [12.5, 0]),
        (["1.200,5 kr.", "3 kr."], [1200.5, 3]),
        (["6.4‰", "12‰"], [6.4, 12]),
        (["1.5", "#VALEUR!", "#N/D", ":", ".a", "\\N"], [1.5] + [nan] * 5),
        (["12 kg", "7.5kg"], [12, 7.5]),
        (["12万元", "7.5万元"], [12, 7.5]),
        (["−1.5", "(2)", "3-", "+4", "△5", " 6 "], [-1.5, -2, -3, 4, -5, 6]),
        (["１２．５", ".5", "1E-3", "-Inf"], [12.5, 0.5, 0.001, -np.inf]),
        (["1,5E+03", "2"], [1500, 2]),
        (["1", "NA", "#N/A", ".", "-", "", "n/a", "#DIV/0!", "NULL"], [1] + [nan] * 8),
        (["NA", ""], [nan, nan]),
        (["05", "7", "120"], [5, 7, 120]),
        (["1e+16", "2e+16"], [1e16, 2e16]),
    ],
)
def test_numbers(column, cells, values):
    np.testing.assert_array_equal(column(cells), values)


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=6), st.sampled_from(".,"))
def test_floats_are_read_exactly(tmp_path_factory, values, mark):
    path = tmp_path_factory.getbasetemp() / "floats.csv"
    path.write_text(text_of([repr(value).replace(".", mark) for value in [0.5, *values]]))
    assert read_table(path)["x"].tolist()[1:] == values


@given(
    st.lists(st.decimals(-1e9, 1e9, places=2), min_size=1, max_size=6),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "${}", "{} €", "{} kg"]),
)
def test_amounts_in_any_style(tmp_path_factory, amounts, marks, form):
    path = tmp_path_factory.getbasetemp() / "amounts.csv"
    cells = [form.format(f"{it:,}".translate(str.maketrans(",.", marks))) for it in amounts]
    path.write_text(text_of(cells), encoding="utf-8")
    assert read_table(path)["x"].tolist() == [float(amount) for amount in amounts]


def test_types(column):
    assert column(["1", "2.0"]).dtype == np.int64
    assert column(["1", ""]).dtype == np.float64
    assert column(["TRUE", "false"]).tolist() == [True, False]
    np.testing.assert_array_equal(column(["True", "NA", "False"]), [1, nan, 0])


def test_other_columns_settle_a_doubtful_mark(column):
    assert column(["1,234", "5"], beside="0.5").tolist() == [1234, 5]
    assert column(["1,234", "5"], beside="0,5").tolist() == [1.234, 5]
    assert column(["1.234", "5"], beside="0,5").tolist() == [1234, 5]
    assert column(["1,234", "5"], separator=",").tolist() == [1234, 5]


@pytest.mark.parametrize(
    ("cells", "separator", "line", "setting", "last"),
    [
        (["5", "1,234"], "\t", 3, {"decimal": ","}, 1.234),
        (["5", "1,234"], ";", 3, {"decimal": "."}, 1234),
        (["5", "1.234"], ";", 3, {"decimal": ","}, 1234),
        (["1.5", "2,5"], ";", 3, {"text_columns": ["x"]}, "2,5"),
        ([*VARIED, "pending"], ",", 32, {"missing": ["pending"]}, nan),
        ([*VARIED, "<0.01"], ",", 32, {"number_columns": ["x"]}, nan),
        ([*VARIED, "12.5¹"], ",", 32, {"number_columns": ["x"]}, nan),
        ([*VARIED, *["refused"] * 40], ",", 32, {"missing": ["refused"]}, nan),
        ([*VARIED, "12%"], ",", 32, {"text_columns": ["x"]}, "12%"),
        ([*VARIED, "3 kg"], ",", 32, {"skip_lines": [32]}, 29.5),
        (["$1", "$2", "€3"], ",", 4, {"text_columns": ["x"]}, "€3"),
        ([*RATINGS, "5+"], ",", 42, {"text_columns": ["x"]}, "5+"),
        ([*RATINGS, "none"], ",", 42, {"missing": ["none"]}, nan),
        ([*RATINGS, *["refused"] * 15], ",", 42, {"missing": ["refused"]}, nan),
        (["01/02/2024"], ",", 2, {"date_order": "dmy"}, pd.Timestamp("2024-02-01")),
    ],
)
def test_a_doubt_names_the_cell_and_the_setting(column, cells, separator, line, setting, last):
    with pytest.raises(InputError, match=f"line {line}, column 'x'.*{next(iter(setting))}"):
        column(cells, separator)
    np.testing.assert_equal(column(cells, separator, **setting).iloc[-1], last)


def test_a_list_of_answers_is_not_taken_for_a_decimal(column):
    with pytest.raises(InputError, match="'1,3' may be a list"):
        column(["2", "1,3"], ",", beside="0.5")
    assert column(["2", "1,3"], ",", beside="0.5", number_columns=["x"]).tolist() == [2, 1.3]


def test_a_rare_word_off_a_scale_is_missing_and_said_so(column):
    with pytest.warns(ParityWarning, match="rotary"):
        np.testing.assert_array_equal(column([*RATINGS, "rotary"])[-2:], [5, nan])


def test_missing_codes_match_numbers_however_written(column):
    cells = ["1", "-99", "-99.0", "2"]
    np.testing.assert_array_equal(column(cells, missing=[-99]), [1, nan, nan, 2])


@pytest.mark.parametrize(
    "cells",
    [
        ["01234", "90210", "00501"],
        ["110101199003071234", "110101199003071235"],
        ["01", "02", "11"],
        ["None", "Mild", "Severe", "N/A"],
        ["NA", "Europe", "Asia"],
        ["AA", "Aa", "aa"],
        ["1st", "2nd", "3rd"],
        ["4G", "5G"],
        ["18-24", "25-34", "65+"],
        ["1 star", "2 stars", "3 stars"],
        ["Integra", "90", "100", "Century"],
        ["1.2.10", "1.3.11"],
        ["10.0.0.1", "192.168.1.20"],
        ["2024-02-30", "2024-02-01"],
        ["12:30", "13:45"],
    ],
)
def test_text_stays_as_it_is(column, cells):
    assert column(cells).tolist() == cells


def test_na_in_text_is_missing_where_the_file_uses_it_so(saved):
    text = "x,colour,region,bags\n1,red,EU,None\nNA,NA,NA,One\n3,blue,APAC,One\n"
    frame = read_table(saved(text))
    assert frame.isna().sum().to_dict() == {"x": 1, "colour": 1, "region": 0, "bags": 0}


@pytest.mark.parametrize("ending", ["", "  \n"])
def test_r_tells_a_missing_value_from_a_level_by_its_quotes(saved, ending):
    frame = read_table(saved('"x","t"\n1,"NA"\n2,NA\n3,"a,NA,b"\n' + ending))
    assert frame["t"].fillna("gap").tolist() == ["NA", "gap", "a,NA,b"]


def test_levels_typed_in_several_ways_are_one(column):
    cells = ["NORTH", " North ", "South", "Ｓｏｕｔｈ", "South.", "Cafe\u0301", "New\u00a0York"]
    assert column(cells).tolist() == ["North"] * 2 + ["South"] * 3 + ["Café", "New York"]
    assert column(cells, text_columns=["x"])[0] == "NORTH"


@given(
    st.lists(st.dates(date(1970, 1, 1), date(2060, 1, 1)), max_size=4),
    st.sampled_from(
        [
            *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y", "%d-%b-%y"),
            *("%d %B %Y", "%b %d, %Y", "%d%b%Y", "%Y年%m月%d日", "%A, %B %d, %Y"),
        ]
    ),
)
def test_dates_in_usual_spellings(tmp_path_factory, days, form):
    days = [date(2024, 1, 31), *days]
    path = tmp_path_factory.getbasetemp() / "dates.csv"
    path.write_text(text_of([day.strftime(form) for day in days]), encoding="utf-8")
    assert read_table(path)["x"].dt.date.tolist() == days


def test_times_and_zones(column):
    cells = ["2024-01-31 1:30 PM", "2024-01-31T13:30:00Z", "2024-01-31 10:00:00.000-03:30"]
    assert set(column(cells)) == {pd.Timestamp("2024-01-31 13:30")}


def test_serial_numbers_are_dates_only_under_that_name(saved):
    frame = read_table(saved("Order date,salary\n45322,45322\n45323,45323\n"))
    assert frame.iloc[0].tolist() == [pd.Timestamp("2024-01-31"), 45322]
