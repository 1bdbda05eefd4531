"""Access to the stored inputs under tests/data."""

import json
from pathlib import Path

import pandas as pd

DATA = Path(__file__).parent / "data"


def case_table(case, file="data.csv"):
    return pd.read_csv(DATA / "cases" / case / file)


def case_value(case, result):
    expected = json.loads((DATA / "cases" / case / "expected.json").read_text(encoding="utf-8"))
    return expected["results"][result]["value"]
