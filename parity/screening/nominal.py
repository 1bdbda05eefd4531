"""Stage 3: Cramér's V and the correlation ratio, from sums that any batch of rows adds to."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from parity.stats.association import epsilon_of
from parity.stats.contingency import cramer_v_of
from parity.stats.inputs import Floats

# A spread below this share of the sum of squares is what rounding leaves of a constant.
_CONSTANT = 1e-12


class NominalSums:
    """Nominal variables, coded 1 to `levels`, against each other and against numeric ones."""

    def __init__(self, levels: Mapping[str, int], numeric: Sequence[str], centres: Floats) -> None:
        self._levels, self._numeric, self._centres = levels, list(numeric), centres
        self._by_level = {name: np.zeros((3, size, len(numeric))) for name, size in levels.items()}
        self._tables = {
            (first, second): np.zeros((levels[first], levels[second]))
            for first, second in combinations(levels, 2)
        }

    def add(self, batch: pd.DataFrame) -> None:
        if not self._levels:
            return
        centred = np.ascontiguousarray(batch[self._numeric].to_numpy() - self._centres)
        present = ~np.isnan(centred)
        centred[~present] = 0
        powers = present.astype(float), centred, centred**2
        codes = {name: np.nan_to_num(batch[name].to_numpy()).astype(int) for name in self._levels}
        for name, sums in self._by_level.items():
            # Level 0 collects the rows where the nominal variable is missing.
            where = codes[name], np.arange(len(batch))
            members = csr_array((np.ones(len(batch)), where), (self._levels[name] + 1, len(batch)))
            sums += [(members @ power)[1:] for power in powers]
        for (first, second), table in self._tables.items():
            height, width = table.shape[0] + 1, table.shape[1] + 1
            cells = np.bincount(codes[first] * width + codes[second], minlength=height * width)
            table += cells.reshape(height, width)[1:, 1:]

    def fill(self, matrix: Floats, names: pd.Index) -> None:
        """Write the measures into their cells of a matrix over `names`."""
        numeric = names.get_indexer(pd.Index(self._numeric))
        for name, sums in self._by_level.items():
            at = names.get_loc(name)
            matrix[at, numeric] = matrix[numeric, at] = _epsilon(*sums)
        for pair, table in self._tables.items():
            first, second = map(names.get_loc, pair)
            matrix[first, second] = matrix[second, first] = cramer_v_of(table)


def _epsilon(counts: Floats, sums: Floats, squares: Floats) -> Floats:
    n = counts.sum(axis=0)
    mean = sums.sum(axis=0) / np.maximum(n, 1)
    between = (counts * (sums / np.maximum(counts, 1) - mean) ** 2).sum(axis=0)
    total = squares.sum(axis=0) - n * mean**2
    total[total <= _CONSTANT * squares.sum(axis=0)] = 0
    return epsilon_of(between, total, n, (counts > 0).sum(axis=0))
