"""One pass over a table that is too long for memory: its profiles, a sample and its tails."""

import numpy as np
import pandas as pd

from parity.progress import Progress
from parity.screening.filtering.extremes import MAX_IN_A_TAIL
from parity.screening.kinds.profiles import Profiler
from parity.screening.rows.dataset import Dataset, MissingCells, check_size
from parity.tables.batches import BatchedTable

SAMPLE_ROWS = 50_000
SAMPLE_CELLS = 5_000_000
MIN_SAMPLE_ROWS = 5_000
MAX_TALLIED = 1_000


def in_batches(table: BatchedTable, seed: int, progress: Progress) -> Dataset:
    names, rows = list(table.columns), table.source.rows
    check_size(rows, len(names))
    size = min(rows, SAMPLE_ROWS, max(MIN_SAMPLE_ROWS, SAMPLE_CELLS // len(names)))
    chosen = np.sort(np.random.default_rng(seed).choice(rows, size, replace=False))
    profilers = [Profiler(name, position, MAX_TALLIED) for position, name in enumerate(names)]
    sample, tails, done = [], dict[str, pd.Series](), 0
    missing = []
    for batch in table.batches():
        first, last = np.searchsorted(chosen, [done, done + len(batch)])
        sample.append(batch.take(chosen[first:last] - done))
        for profiler, name in zip(profilers, names, strict=True):
            profiler.add(column := batch[name])
            if column.dtype.kind in "iuf":
                tails[name] = _tails(column, tails.get(name))
        missing.append(MissingCells.of(batch))
        done += len(batch)
        progress.step("Profiling the columns", done, rows)

    profiles = [profiler.profile() for profiler in profilers]
    return Dataset(profiles, pd.concat(sample), table.batches, tails, missing=missing)


def _tails(column: pd.Series, earlier: pd.Series | None) -> pd.Series:
    """The values at both ends, one more than can be extreme, under their rows."""
    depth = MAX_IN_A_TAIL + 1
    values = column.to_numpy(dtype=float, na_value=np.nan)
    earlier = pd.Series(values[:0], column.index[:0]) if earlier is None else earlier
    known = earlier.to_numpy()
    low, high = known[depth - 1 : depth + 1] if len(known) == 2 * depth else (np.inf, -np.inf)
    beyond = np.flatnonzero((values < low) | (values > high))
    if not len(beyond):
        return earlier
    found = np.append(known, values[beyond])
    order = np.argsort(found)
    order = order if len(order) <= 2 * depth else np.append(order[:depth], order[-depth:])
    rows = np.append(earlier.index.to_numpy(), column.index.to_numpy()[beyond])
    return pd.Series(found[order], rows[order])
