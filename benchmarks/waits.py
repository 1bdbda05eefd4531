"""What a user waits for, from the start of a process to its end, beside release 0.1.0."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.data import factor_table
from benchmarks.sizes import measured

RELEASE = "8914e90"
_ROOT = Path(__file__).parents[1]
_LIBRARY = ["-c", "import parity, pandas; parity.screen(pandas.read_parquet('table.parquet'))"]


class Wait(NamedTuple):
    title: str
    table: Callable[[], pd.DataFrame]
    arguments: Sequence[str]
    target: float
    new_flags: Sequence[str] = ()
    """Those that the release lacks."""


def _rounded(rows: int, columns: int, missing: float = 0.001) -> Callable[[], pd.DataFrame]:
    return lambda: factor_table(rows, columns, missing).round(3)


def _nominal() -> pd.DataFrame:
    """Five unordered levels in each column, under names of its own."""
    bins = np.digitize(factor_table(5_000, 500), [-0.84, -0.25, 0.25, 0.84])
    words = np.array(["oak", "ash", "elm", "fir", "yew"])
    return pd.DataFrame({f"x{at}": np.char.add(words, str(at))[bins[:, at]] for at in range(500)})


WAITS = {
    "screen": Wait(
        "`parity screen`, 5,000 × 50 CSV",
        _rounded(5_000, 50),
        ["-m", "parity", "screen", "table.csv"],
        2.5,
    ),
    "run": Wait(
        "`parity run`, the same", _rounded(5_000, 50), ["-m", "parity", "run", "table.csv"], 1
    ),
    "complete": Wait(
        "`parity run`, with no value missing",
        _rounded(5_000, 50, 0),
        ["-m", "parity", "run", "table.csv"],
        1,
    ),
    "parquet": Wait(
        "`parity screen --tables parquet`, 1,000,000 × 100",
        _rounded(1_000_000, 100),
        ["-m", "parity", "screen", "table.parquet"],
        2.5,
        ["--tables", "parquet"],
    ),
    "nominal": Wait("`parity.screen`, 5,000 × 500 nominal", _nominal, _LIBRARY, 8),
    "short": Wait("`parity.screen`, 60 × 2,000", lambda: factor_table(60, 2_000), _LIBRARY, 6),
}


def beside_release(wait: Wait) -> tuple[float, float, int]:
    """Our seconds, the release's, and our peak of resident memory in bytes."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, table = Path(scratch), wait.table()
        if "table.csv" in wait.arguments:
            table.to_csv(folder / "table.csv", index=False)
        else:
            table.to_parquet(folder / "table.parquet", row_group_size=100_000)
        archive = subprocess.check_output(
            ["git", "archive", "--prefix=release/", RELEASE], cwd=_ROOT
        )
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)

        def run(source: Path, *more: str) -> tuple[float, int]:
            subprocess.run(
                [sys.executable, "-m", "compileall", "-q", source / "parity"], check=True
            )
            environment = {**os.environ, "PYTHONPATH": str(source)}
            return measured([sys.executable, *wait.arguments, *more], cwd=folder, env=environment)

        released, _ = run(folder / "release")
        ours, peak = run(_ROOT, *wait.new_flags)
    return ours, released, peak
