"""Synthetic tables for the benchmarks."""

import numpy as np
import pandas as pd

FACTORS = 10


def factor_table(rows: int, columns: int, missing: float = 0, seed: int = 1) -> pd.DataFrame:
    """Columns in turn load on one of ten factors, from weakly to so strongly as to be redundant."""
    rng = np.random.default_rng(seed)
    loadings = np.linspace(0.4, 0.92, columns)
    common = rng.normal(size=(rows, FACTORS))[:, np.arange(columns) % FACTORS]
    values = common * loadings + rng.normal(size=(rows, columns)) * np.sqrt(1 - loadings**2)
    values[rng.random(values.shape) < missing] = np.nan
    return pd.DataFrame(values, columns=[f"x{number}" for number in range(1, columns + 1)])
