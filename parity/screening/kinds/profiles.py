"""Profiling a column, whole or a batch of rows at a time."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from parity.stats.inputs import Floats, Integers
from parity.tables.parsing.dates import are_dates
from parity.text_dtype import as_text

Storage = Literal["number", "text", "ordered", "date"]

# Once a column has too many values to count, only a very common one can still matter.
_COMMONEST = 100
_MAX_IN_ORDER = 1_000
_END = 16
_NO_COUNTS = pd.Series([], dtype="int64")


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    """What one pass over a column learns. Kinds and filters need nothing else of the rows."""

    name: str
    position: int
    storage: Storage
    rows: int
    present: int
    counts: pd.Series
    """How often each value occurs, in order of first appearance unless they are many numbers."""
    distinct: int
    exact: bool = True
    """False if the values were too many to count: `counts` and `distinct` are then lower bounds."""
    order: tuple[str, ...] = ()
    """The levels of a categorical."""
    ends: Mapping[float, int] = field(default_factory=dict)
    """How often each of the lowest and highest numbers occurs."""
    whole: bool = False
    increasing: bool = False
    """Whether no value is missing and each exceeds the one above it."""
    dated: bool = False
    mean: float = np.nan
    sd: float = np.nan
    infinite_row: int = 0
    """The first row, counted from 1, that holds an infinity; 0 if none does."""

    @property
    def missing_share(self) -> float:
        return (self.rows - self.present) / self.rows

    @property
    def top_share(self) -> float:
        return float(self.counts.to_numpy().max()) / self.present if self.present else np.nan


def storage_of(column: pd.Series) -> Storage:
    if column.dtype.kind in "biuf":
        return "number"
    if column.dtype.kind == "M":
        return "date"
    ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered
    return "ordered" if ordered else "text"


def comparable(column: pd.Series) -> pd.Series:
    """Numbers as floats and all else as text, so that a value is the same in every batch."""
    if column.dtype.kind in "biuf":
        return pd.Series(column.to_numpy(dtype=float, na_value=np.nan), copy=False)
    if isinstance(column.dtype, pd.CategoricalDtype):
        # Otherwise a missing value would turn the level 1 into "1.0".
        column = column.cat.rename_categories(str)
    return column if column.dtype.kind == "M" else as_text(column)


def _count(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "f":
        # Sorting is several times quicker than hashing, and measurements need no order.
        numbers = column.to_numpy()
        if len(numbers) > _MAX_IN_ORDER:
            found = np.unique_counts(numbers[~np.isnan(numbers)])
            if len(found.values) > _MAX_IN_ORDER:
                return pd.Series(found.counts, index=found.values, copy=False)
        codes, distinct = pd.factorize(numbers)
        return pd.Series(np.bincount(codes + 1)[1:], index=distinct, copy=False)
    codes, values = pd.factorize(column)
    return pd.Series(np.bincount(codes + 1, minlength=len(values) + 1)[1:], index=values)


class Spread:
    """A mean and a sum of squares about it, merged by Chan's formula."""

    def __init__(self) -> None:
        self.count, self.mean, self._squares = 0, 0.0, 0.0

    def add(self, values: Floats) -> None:
        present = values[~np.isnan(values)]
        if not present.size:
            return
        mean, total = float(present.mean()), self.count + len(present)
        shift, centred = mean - self.mean, present - mean
        self._squares += float(np.einsum("i,i", centred, centred)) + shift**2 * (
            self.count * len(present) / total
        )
        self.mean += shift * (len(present) / total)
        self.count = total

    @property
    def sd(self) -> float:
        return float(np.sqrt(self._squares / (self.count - 1))) if self.count > 1 else np.nan


class Profiler:
    """The profile of one column in the making. Past `most` values, it keeps the commonest."""

    def __init__(self, name: str, position: int, most: float = np.inf) -> None:
        self._name, self._position, self._most = name, position, most
        self._storage: Storage = "number"
        self._order: tuple[str, ...] = ()
        self._counts = _NO_COUNTS
        self._rows = self._present = self._distinct = self._infinite_row = 0
        self._exact = self._dated = self._whole = self._increasing = True
        self._repeats = False
        self._low, self._high = np.inf, -np.inf
        self._spread = Spread()
        self._ends = Counter[float]()

    def add(self, column: pd.Series) -> None:
        self._storage = storage_of(column)
        if isinstance(column.dtype, pd.CategoricalDtype):
            self._order = tuple(map(str, column.cat.categories))
        column = comparable(column)
        counts = _count(column)
        if self._storage == "number":
            self._add_numbers(column.to_numpy(), counts.index.to_numpy())
            self._add_ends(counts.index.to_numpy(), counts.to_numpy())
        self._dated = self._dated and (self._storage == "date" or are_dates(counts.index))
        self._rows += len(column)
        self._present += int(counts.to_numpy().sum())
        self._add_counts(counts)

    def profile(self) -> ColumnProfile:
        numbers = self._storage == "number" and self._present > 0
        return ColumnProfile(
            self._name,
            self._position,
            self._storage,
            rows=self._rows,
            present=self._present,
            counts=self._counts,
            distinct=self._distinct if self._repeats else self._present,
            exact=self._exact,
            order=self._order,
            ends={} if self._infinite_row else self._ends,
            whole=numbers and self._whole,
            increasing=numbers and self._increasing,
            dated=self._dated and self._present > 0,
            mean=min(max(self._spread.mean, self._low), self._high) if numbers else np.nan,
            sd=0.0 if self._low == self._high and self._present > 1 else self._spread.sd,
            infinite_row=self._infinite_row,
        )

    def _add_numbers(self, numbers: Floats, distinct: Floats) -> None:
        low, high = distinct.min(initial=np.inf), distinct.max(initial=-np.inf)
        if low == -np.inf or high == np.inf:
            first = self._rows + int(np.isinf(numbers).argmax()) + 1
            self._infinite_row = self._infinite_row or first
            self._whole = self._increasing = False
            return
        self._whole = self._whole and bool((distinct == np.rint(distinct)).all())
        self._increasing = self._increasing and bool(
            (numbers > np.append(self._high, numbers[:-1])).all()
        )
        self._low, self._high = min(self._low, low), max(self._high, high)
        self._spread.add(numbers)

    def _add_ends(self, values: Floats, counts: Integers) -> None:
        order = np.argsort(values, kind="stable")
        ends = np.sort(np.delete(order, np.s_[_END:-_END]))
        self._ends.update(dict(zip(values[ends].tolist(), counts[ends].tolist(), strict=True)))
        for inner in sorted(self._ends)[_END:-_END]:
            del self._ends[inner]

    def _add_counts(self, counts: pd.Series) -> None:
        if not self._exact:
            self._repeats = self._repeats or bool((counts.to_numpy() > 1).any())
            common = counts.to_numpy() > counts.to_numpy().sum() / _COMMONEST
            if not common.any():
                return
            counts = counts[common]
        if len(self._counts):
            counts = pd.concat([self._counts, counts]).groupby(level=0, sort=False).sum()
        self._distinct = max(self._distinct, len(counts))
        self._repeats = self._repeats or bool((counts.to_numpy() > 1).any())
        if len(counts) > self._most:
            self._exact, counts = False, counts.nlargest(_COMMONEST)
        self._counts = counts
