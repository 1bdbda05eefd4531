import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parity.bundled import bundled
from parity.conda import cache_folder
from parity.errors import RUnavailable
from parity.rbridge.installations import obtain
from parity.rbridge.session import RSession
from parity.validation.fingerprint import fingerprint
from tests.support import case_table, has_ended

CACHE = cache_folder()


@pytest.fixture
def own_r():
    with RSession(obtain()) as session:
        yield session


def test_awkward_names_and_gaps_come_back_as_they_went(r):
    frame = pd.DataFrame(
        {
            "收入": [1.5, np.nan, 0.1 + 0.2],
            '`); quit("no"); ("': pd.array([1, None, 2**40], dtype="Int64"),
            "": pd.Categorical(["低", None, "高"], ["低", "高"], ordered=True),
            "NA": pd.Series(["NA", None, "a\nb"], dtype="str"),
        }
    )
    back = r.call("identity", {"x": frame}).value
    assert list(back.columns) == list(frame.columns)
    assert fingerprint(back) == fingerprint(frame)
    assert r.call("is.na", {"x": frame}).value.sum().tolist() == [1, 1, 1, 1]
    assert not r.call("is.nan", {"x": frame["收入"]}).value.any()


def test_a_missing_integer_is_not_a_number(r):
    column = case_table("rpy2-na-names").iloc[:, 0].astype("Int64")
    assert r.call("mean", {"x": column, "na.rm": True}).value == pytest.approx(2.894737, abs=1e-6)


@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=20))
def test_every_bit_of_a_double_survives(r, values):
    back = r.call("identity", {"x": np.array(values)}).value
    assert back.to_numpy().tobytes() == np.array(values).tobytes()


def test_errors_and_warnings_belong_to_their_own_call(r):
    assert r.call("log", {"x": -1.0}).warnings == ["NaNs produced"]
    assert "non-numeric" in r.call("log", {"x": "a"}).error
    after = r.call("log", {"x": 1.0})
    assert (after.value, after.error, after.warnings) == (0, None, [])


def test_r_is_vanilla_and_leaves_no_plots(tmp_path, monkeypatch):
    (tmp_path / ".Rprofile").write_text("cor <- function(...) 42")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PARITY_CACHE", str(CACHE))
    monkeypatch.setenv("LC_ALL", "C")
    with RSession(obtain()) as r:
        assert r.call("cor", {"x": [1, 2, 3], "y": [3, 2, 1]}).value == pytest.approx(-1)
        assert r.call("nchar", {"x": "收入"}).value == 2
        assert r.call("getOption", {"x": "mc.cores"}).value == 1
        assert r.call("plot", {"x": [1, 2]}).error is None
    assert not list(tmp_path.rglob("*.pdf"))


def test_quitting_is_never_taken_for_an_answer(own_r):
    with pytest.raises(RUnavailable, match="R quit before it answered"):
        own_r.call("quit", {"save": "no"})
    with pytest.raises(RUnavailable, match="R quit"):
        own_r.call("log", {"x": 1.0})


def test_a_hang_ends_at_the_time_limit_with_no_process_left(own_r):
    pid = own_r.call("Sys.getpid", {}).value
    own_r.time_limit = 0.2
    with pytest.raises(RUnavailable, match="--time-limit"):
        own_r.call("Sys.sleep", {"time": 600})
    assert has_ended(pid)


def test_r_does_not_outlive_a_killed_client():
    client = (
        "from parity.rbridge.installations import obtain\n"
        "from parity.rbridge.session import RSession\n"
        "r = RSession(obtain())\n"
        "print(r.call('Sys.getpid', {}).value, r.call('getwd', {}).value, flush=True)\n"
        "r.call('Sys.sleep', {'time': 600})"
    )
    with subprocess.Popen([sys.executable, "-c", client], stdout=subprocess.PIPE, text=True) as one:
        pid, scratch = one.stdout.readline().split(maxsplit=1)
        time.sleep(0.2)
        one.send_signal(signal.SIGKILL)
    assert has_ended(int(pid))
    assert not os.path.lexists(scratch.strip())


def test_a_damaged_installation_says_how_to_mend_it(tmp_path):
    whole = obtain()
    damaged = replace(whole, environment={**whole.environment, "R_HOME": str(tmp_path)})
    with RSession(damaged) as r, pytest.raises(RUnavailable, match=r"parity r remove 4\.5"):
        r.versions()


def test_no_two_scripts_define_one_name():
    """A session sources them all into one workspace, where the later would win."""
    scripts = bundled("r_scripts").glob("*/*.R")
    texts = (file.read_text("utf-8") for file in scripts)
    names = Counter(name for text in texts for name in re.findall(r"(?m)^([\w.]+) <- ", text))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
