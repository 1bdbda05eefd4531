"""Write tests/data/formats/N, the small record that every later version must be able to open.

Once a release has written format N, its sample is never written again.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from parity.evidence.record import Evidence

FORMATS = Path(__file__).parents[1] / "tests" / "data" / "formats"


def synthetic_table() -> pd.DataFrame:
    """Two correlated factors behind six measures, a near copy, a category and a constant."""
    random = np.random.default_rng(1)
    factors = random.normal(size=(120, 2)) @ [[1, 0.4], [0, 0.9]]
    values = np.repeat(factors, 3, axis=1) + 0.75 * random.normal(size=(120, 6))
    table = pd.DataFrame(values, columns=["height", "reach", "stride", "weight", "girth", "chest"])
    table["height_again"] = table["height"] + 0.1 * random.normal(size=120)
    table["site"] = random.choice(["north", "south", "east"], size=120)
    table["batch"] = 1
    return table.round(3)


def main() -> None:
    target = FORMATS / str(Evidence.model_fields["format_version"].default)
    with tempfile.TemporaryDirectory() as scratch:
        synthetic_table().to_csv(Path(scratch, "synthetic.csv"), index=False)
        # The second run has the first as its baseline, so that the sample has a drift record.
        for options in (["--out", "first"], ["--out", "second", "--baseline", "first"]):
            subprocess.run(
                [sys.executable, "-m", "parity", "run", "synthetic.csv", *options],
                cwd=scratch,
                env=os.environ | {"SOURCE_DATE_EPOCH": "1767225600"},
                check=True,
            )
        target.mkdir(parents=True, exist_ok=True)
        for name in ("evidence.json", "parity.toml"):
            shutil.copyfile(Path(scratch, "second", name), target / name)


if __name__ == "__main__":
    main()
