"""The parts that need no R."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import parity
from parity.errors import InputError
from parity.evidence.checks import Rule
from parity.evidence.values import Table
from parity.migration.emit.formatting import comment, formatted
from parity.migration.emit.program import Program, identifier, renamed_in
from parity.migration.recorded import Recorded, file_mismatch
from parity.migration.trace.script import read_script
from parity.migration.trace.syntax import Call, Constant
from parity.migration.translate.literals import literal, same
from parity.migration.translate.stand_ins import stored
from parity.validation.diff.worst_cell import as_table

TABLE = pd.DataFrame({"a": [1.0, 2, 3, 4], "b": [4.0, np.nan, 2, 9], "g": list("xyxy")})


def test_arguments_are_matched_by_name_then_by_its_start_then_by_position():
    one, two, three, four = map(Constant, range(4))
    call = Call("f", (one, two, three, four), ("", "fac", "", "rot"))
    given, rest = call.matched(["x", "factors", "...", "rotation"])
    assert given == {"x": one, "factors": two}
    assert rest.pairs == [("", three), ("rot", four)]


@pytest.mark.parametrize(
    "value",
    [
        TABLE.rename(columns={"a": "=1+1"}),
        TABLE.assign(g=pd.Categorical(TABLE["g"], ["y", "x"], ordered=True)),
        TABLE.assign(g=["NA", "007", "", "b"]),
    ],
)
def test_a_table_that_csv_would_change_is_saved_as_parquet(tmp_path, value):
    program = Program(tmp_path)
    file, code = stored(program, value, "table", "SAVED")
    assert file == "saved/table.parquet"
    pd.testing.assert_frame_equal(program.evaluate(code), value)


@pytest.mark.parametrize(
    "other",
    [
        TABLE.assign(a=TABLE["a"] + 1e-8),
        TABLE.fillna(0),
        TABLE.rename(columns={"a": "z"}),
        TABLE.assign(g="x"),
        TABLE[::-1],
        TABLE[1:],
        None,
    ],
)
def test_the_proof_can_fail(other):
    assert same(TABLE, TABLE, 1e-10)
    assert not same(other, TABLE, 1e-10)


@given(st.lists(st.text(), min_size=1, max_size=12), st.text())
def test_any_text_stays_text_in_generated_code(words, name):
    variable = identifier(name)
    statement = renamed_in(f"_v0 = {literal([*words, '_v0'])}", lambda _: variable)
    names = {}
    exec("\n".join([*comment(name + "\nraise SystemExit"), statement]), names)
    assert names[variable] == [*words, "_v0"]


@pytest.mark.parametrize(
    "code",
    [
        "while True: pass",
        "for _ in range(10**12): pass",
        "[0 for _ in range(10**12)]",
        "sum(map(lambda _: 0, range(10**12)))",
        "def f(_): return 0\nsum(map(f, range(10**12)))",
    ],
)
def test_a_trial_of_any_loop_ends_when_its_time_is_up(tmp_path, monkeypatch, code):
    monkeypatch.setattr("parity.migration.emit.program._SECONDS", 0)
    program = Program(tmp_path)
    with pytest.raises(TimeoutError):
        program.evaluate(code) if code.startswith(("[", "sum")) else program.run(code)
    assert program.evaluate("[at for at in range(3)]") == [0, 1, 2]


def test_a_long_list_is_filled_and_stays_the_same(tmp_path):
    words = [f"it's, {number}" for number in range(40)]
    code = formatted(f"import re\nwords = {literal(words)}", tmp_path)
    names = {}
    exec(code, names)
    assert (names["words"], "re" in names) == (words, False)
    assert code.count("\n") < 12


@pytest.mark.parametrize(
    ("ours", "problem"),
    [
        (",a,b\n1,x y,-2.50000000000001\n2,NA,True\n", None),
        (",a,b\n1,x y,-2.5001\n2,NA,True\n", "column 3"),
        (",a,b\n1,x y,2.5\n2,NA,True\n", "column 3"),
        (",a,b\n1,x y,-2.5\n2,,True\n", "column 2"),
        (",a,c\n1,x y,-2.5\n2,NA,True\n", "column 3"),
        (",a,b\n0,x y,-2.5\n1,NA,True\n", "column 1"),
        ("a,b\nx y,-2.5\nNA,True\n", "2 cells"),
    ],
)
def test_a_written_file_is_compared_cell_by_cell(tmp_path, ours, problem):
    (tmp_path / "r.csv").write_text('"","a","b"\n"1","x y",-2.5\n"2",NA,TRUE\n')
    (tmp_path / "ours.csv").write_text(ours)
    found = file_mismatch(tmp_path / "ours.csv", tmp_path / "r.csv", 1e-10, reflected=False)
    assert problem in found if problem else found is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
def test_a_script_is_read_as_it_was_saved(tmp_path, encoding):
    lines = ["# 売上データの相関を調べる", "相関 <- cor(売上)", ""]
    (tmp_path / "a.R").write_text("\n".join(lines), encoding=encoding, newline="\r\n")
    assert read_script(tmp_path / "a.R").lines == lines


def test_the_chunks_of_r_markdown_keep_their_lines(tmp_path):
    text = "# Title\n```{r one}\ncor(x)\n```\n```{r, eval=FALSE}\nstop()\n```\n```python\n1\n```"
    (tmp_path / "a.Rmd").write_text(text)
    assert read_script(tmp_path / "a.Rmd").lines == ["", "", "cor(x)", *[""] * 7]


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "cannot be read"), (b" \n", "is empty"), (b"RDX3\0\0\1", "not a text file")],
)
def test_what_is_not_a_script_is_refused(tmp_path, content, words):
    if content is not None:
        (tmp_path / "a.R").write_bytes(content)
    with pytest.raises(InputError, match=words):
        read_script(tmp_path / "a.R")


def test_after_a_turned_axis_whole_rows_and_columns_may_turn_but_no_single_cell():
    in_r = parity.cor(pd.DataFrame(np.random.default_rng(1).normal(size=(9, 4))))
    rule = Rule(field="correlation", tolerance="correlation", limit=1e-12)
    parts = {"versions": {}, "leeway": {}, "repeatability": {}, "steps": {"correlation": 1}}
    outputs = {"correlation": Table.of(as_table(in_r))}
    recorded = Recorded(procedure="cor", rules=[rule], outputs=outputs, any_signs=True, **parts)
    turned = in_r * np.outer([-1, 1, -1, 1], [-1, 1, -1, 1])
    assert recorded.failures(turned) == []
    assert recorded.model_copy(update={"any_signs": False}).failures(turned)
    turned.iloc[1, 2] *= -1
    assert recorded.failures(turned)
