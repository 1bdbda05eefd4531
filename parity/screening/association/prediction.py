"""How well one variable predicts another, which need not hold in the other direction."""

import numpy as np

from parity.stats.correlation.association import epsilon_of
from parity.stats.inputs import Floats, Integers


def bins(values: Floats, nominal: bool, most: int) -> Integers:
    """Each value's category, or with over `most` numbers its quantile. Missing values are bin 0."""
    present, found = ~np.isnan(values), np.zeros(len(values), dtype=int)
    given = values[present]
    distinct, counts = np.unique_counts(given)
    numbers = np.arange(len(distinct))
    if not nominal and len(counts) > most:
        # By the middle rank of equal values, so that a common one has a bin to itself.
        numbers = (2 * counts.cumsum() - counts) * most // (2 * len(given))
    # Searching the few first values of the bins is far quicker than ordering the rows.
    firsts = np.flatnonzero(np.diff(numbers, prepend=-1))
    codes = numbers[firsts][distinct[firsts].searchsorted(given, "right") - 1]
    found[present] = codes + 1
    return found


def cross_table(first: Integers, second: Integers) -> Integers:
    """Without empty rows."""
    width = second.max() + 1
    table = np.bincount(first * width + second, minlength=(first.max() + 1) * width)
    rows: Integers = table.reshape(-1, width)
    return rows[rows.any(axis=1)]


def predictability(values: Floats, nominal: bool, groups: Integers) -> float:
    """The root of the adjusted R² of complete `values` on their groups.

    For a nominal variable that R² is Goodman and Kruskal's tau.
    """
    if not len(values):
        return np.nan
    if nominal:
        table = cross_table(groups, values.astype(int))
        sizes, by_chance = table.sum(axis=1), (table.sum(axis=0) ** 2).sum() / len(values)
        between, total = ((table**2).sum(axis=1) / sizes).sum() - by_chance, len(values) - by_chance
    else:
        centred, sizes = values - values.mean(), np.bincount(groups)
        between = (np.bincount(groups, centred) ** 2 / np.maximum(sizes, 1)).sum()
        total = centred @ centred
    return float(epsilon_of(between, total, len(values), (sizes > 0).sum()))
