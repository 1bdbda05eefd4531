"""Correlations of the normal variables behind graded answers, as psych's `polychoric`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar, overload

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from parity.errors import InputError, Refusal, warn
from parity.progress import tracked
from parity.stats.conventions import r_conventions
from parity.stats.correlation.association import ratio
from parity.stats.correlation.binormal import cell_probabilities
from parity.stats.correlation.categories import contingency_table, ordinal_values
from parity.stats.correlation.cor import case_weights, check_same_rows
from parity.stats.correlation.kendall import cross_tables
from parity.stats.correlation.matrices import cor_smooth
from parity.stats.correlation.ranks import RankCodes, batches
from parity.stats.deviations import Departures, Deviation
from parity.stats.display import Block, Result
from parity.stats.inputs import (
    Data,
    Flags,
    Floats,
    Integers,
    check_count,
    check_flags,
    check_number,
    numeric_frame,
    quoted,
)
from parity.stats.numerics.brent import minimise
from parity.stats.numerics.linalg import largest_difference

# Pairs are fitted together, until their tables hold about this many cells.
_CELLS_AT_ONCE = 50_000
_MAX_CROSSED = 12

# From a stack of tables: their shares, and the thresholds of their own rows and columns.
Fill = Callable[[Floats, float], tuple[Floats, Floats, Floats]]
Rho = TypeVar("Rho", pd.DataFrame, float)


@dataclass(frozen=True, repr=False, eq=False)
class LatentCorrelations(Result, Generic[Rho]):
    """The correlations of the normal variables behind graded answers.

    Attributes
    ----------
    rho : DataFrame or float
        Variables by variables, or one number under ``counts=True``. NaN for a pair that the data
        say nothing about.
    tau : DataFrame
        Variables by thresholds: the normal quantile at the top of each category but the last.
    n_obs : int
        The number of rows.
    unbounded : tuple of pairs of str
        The pairs whose empty cells make ±1 the most likely correlation.
    deviations : tuple of Deviation
        Each way in which the result differs from R's, unless `as_r` was set.
    """

    rho: Rho
    tau: pd.DataFrame
    n_obs: int
    unbounded: tuple[tuple[str, str], ...]
    deviations: tuple[Deviation, ...] = ()

    def _blocks(self) -> Iterable[Block]:
        rho = self.rho if isinstance(self.rho, pd.DataFrame) else f"{self.rho:.3f}"
        yield from ("Latent correlations", rho, "with thresholds of", self.tau)
        yield from (f"Differs from R: {deviation}." for deviation in self.deviations)


Matrix = LatentCorrelations[pd.DataFrame]


@overload
def polychoric(x: Data, *, counts: Literal[True], **options: Any) -> LatentCorrelations[float]: ...
@overload
def polychoric(
    x: Data, *more: Any, counts: Literal[False] | None = None, **options: Any
) -> Matrix: ...
@r_conventions(display_only=("progress", "polycor", "ML", "std.err"))  # type: ignore[misc]
def polychoric(
    x: Data,
    smooth: bool = True,
    global_: bool = True,
    correct: float = 0.5,
    max_cat: int = 8,
    *,
    y: Data | None = None,
    weight: Data | None = None,
    counts: bool | None = None,
    as_r: bool = False,
) -> LatentCorrelations[Any]:
    """Correlate the normal variables behind graded answers, as psych's ``polychoric``.

    The thresholds are found first, and then each pair's most likely correlation.

    Parameters
    ----------
    x : DataFrame or array
        Whole numbers or ordered categories, a column for each item, or a table of counts. Missing
        values are left out pairwise.
    smooth : bool, default True
        Make the matrix positive definite, by `cor_smooth`.
    global_ : bool, default True
        Take the thresholds from whole columns, provided that all reach the same top category.
        Otherwise they come from each pair's table.
    correct : float, default 0.5
        What an empty cell counts as, where thresholds come from each pair's table.
    max_cat : int, default 8
        More categories than this are refused.
    y : DataFrame or array, optional
        Other items, on the same rows. `rho` then has these in its rows and those of `x` in its
        columns.
    weight : Series or array, optional
        A weight for each row. A Series is matched to a DataFrame's rows by label.
    counts : bool, optional
        True: `x` is a table of counts, and `rho` is one number, as in R. If it is not given, a 2 ×
        2 `x` and the result of ``pd.crosstab`` are counts, and give a 2 × 2 `rho`.
    as_r : bool, default False
        Give R's number even where it fails its own definition. See `deviations` in the result.

    Returns
    -------
    LatentCorrelations
        The correlations `rho`, the thresholds `tau`, and `n_obs`.

    References
    ----------
    Olsson, U. (1979). Maximum likelihood estimation of the polychoric correlation coefficient.
    Psychometrika, 44, 443-460.

    Examples
    --------
    >>> import parity
    >>> items = {"a": [1, 1, 2, 2, 2, 3, 3, 3], "b": [1, 2, 1, 2, 3, 2, 3, 3]}
    >>> parity.polychoric(items).rho.round(2)
          a     b
    a  1.00  0.69
    b  0.69  1.00
    >>> round(parity.polychoric([[20, 9, 2], [14, 40, 17], [3, 15, 30]], counts=True).rho, 3)
    0.649
    """

    if isinstance(smooth, pd.DataFrame | pd.Series | np.ndarray):
        raise InputError("Give the second table by name, as y=.")
    check_number("correct", correct, 0)
    check_flags(smooth=smooth, global_=global_, counts=counts, as_r=as_r)
    if counts or (counts is None and y is None and is_table(x)):
        _refuse_with_counts(y, weight)
        found = _of_table(contingency_table(x, None, ordered=True), _with_total_kept, correct)
        if counts:
            rho = float(found.rho.to_numpy()[0, 1])
            return LatentCorrelations(rho, found.tau, found.n_obs, found.unbounded)
        return found
    items = _Items(x, y, weight, as_r)
    frame = items.frame - items.frame.min(axis=None)
    levels = int(frame.max().max()) + 1
    if levels > check_count("max_cat", max_cat, 2):
        raise Refusal(
            f"Column {quoted(frame.max().idxmax())} reaches category {levels}, counting from the "
            f"lowest value of any column, but max_cat is {max_cat}. Recode it, raise max_cat, or "
            "use cor. If x is a table of counts, give counts=True.",
            "too_many_categories",
        )
    shared = global_ and frame.max().nunique() == 1
    return items.fit(frame, _with_total_kept, 0 if shared else correct, shared, smooth)


@r_conventions()
def tetrachoric(
    x: Data,
    correct: float = 0.5,
    smooth: bool = True,
    global_: bool = True,
    *,
    y: Data | None = None,
    weight: Data | None = None,
) -> Matrix:
    """Correlate the normal variables behind binary answers, as psych's ``tetrachoric``.

    Parameters
    ----------
    x : DataFrame or array
        Columns of two consecutive values. Or one table, whose variables are named "row" and
        "column": 2 × 2, or its four cells column by column, or two rates and the rate of both
        together.
    correct : float, default 0.5
        What an empty cell counts as. Proportions are not corrected.
    smooth : bool, default True
        Make the matrix positive definite, by `cor_smooth`.
    global_ : bool, default True
        Take the thresholds from whole columns, not from each pair's table.
    y : DataFrame or array, optional
        Other items, on the same rows. `rho` then has these in its rows and those of `x` in its
        columns.
    weight : Series or array, optional
        A weight for each row. A Series is matched to a DataFrame's rows by label.

    Returns
    -------
    LatentCorrelations
        The correlations `rho`, the thresholds `tau`, and `n_obs`.

    References
    ----------
    Olsson, U. (1979). Maximum likelihood estimation of the polychoric correlation coefficient.
    Psychometrika, 44, 443-460.

    Examples
    --------
    >>> import parity
    >>> parity.tetrachoric([[40, 10], [15, 35]]).rho.round(2)
             row  column
    row     1.00    0.71
    column  0.71    1.00
    """

    if isinstance(correct, pd.DataFrame | pd.Series | np.ndarray):
        raise InputError("Give the second table by name, as y=.")
    check_number("correct", correct, 0)
    check_flags(smooth=smooth, global_=global_)
    if y is None and (table := _fourfold(read_grades(x).to_numpy())) is not None:
        _refuse_with_counts(y, weight)
        # Proportions have no case to halve.
        return _of_table(table, _with_total_raised, correct if table.sum() > 1 + 1e-12 else 0)
    items = _Items(x, y, weight, as_r=False)
    frame = items.frame - items.frame.min()
    if (frame.max() > 1).any():
        raise Refusal(
            f"Column {quoted(frame.max().idxmax())} is not binary. Code it 0 and 1, or use "
            "polychoric.",
            "too_many_categories",
        )
    return items.fit(frame, _with_total_raised, correct, global_, smooth)


def polydichoric(
    grades: pd.DataFrame, answers: pd.DataFrame, correct: float, shared: bool
) -> Matrix:
    """Each binary column with each graded one, as psych's `polydi`."""
    items = _Items(grades, answers, None, as_r=False)
    frame = items.frame - items.frame.min()
    return items.fit(frame, _with_total_kept, 0 if shared else correct, shared, smooth=False)


def read_grades(x: Data) -> pd.DataFrame:
    """Numbers, with ordered categories counted from 1."""
    x = x.to_frame() if isinstance(x, pd.Series) else x
    return numeric_frame(x.apply(ordinal_values) if isinstance(x, pd.DataFrame) else x)


def refuse_fractions(frame: pd.DataFrame) -> None:
    fractional = (frame % 1 > 0).any()
    if fractional.any():
        raise Refusal(
            f"Column {quoted(fractional.idxmax())} is not in whole numbers. Number its categories, "
            "or use cor for measurements.",
            "too_many_categories",
        )


def column_thresholds(frame: pd.DataFrame, levels: int, weights: Floats | None = None) -> Floats:
    """Of columns whose categories are numbered from 0."""
    codes = frame.fillna(levels).to_numpy(dtype=np.int64).T
    counts = np.array([np.bincount(column, weights, levels + 1)[:-1] for column in codes])
    return thresholds(ratio(counts, counts.sum(axis=1, keepdims=True)))


def thresholds(shares: Floats) -> Floats:
    """Quantiles of the running totals: infinite if no share is left, NaN if it has no room."""
    more = shares[:, :0:-1].cumsum(axis=1)[:, ::-1] > 0
    totals = shares.cumsum(axis=1)[:, :-1]
    return np.where(more, ndtri(np.where(totals < 1 - 1e-12, totals, np.nan)), np.inf)


class _Items:
    """The columns that vary, of x and then of y, and which pairs of them are wanted."""

    def __init__(self, x: Data, y: Data | None, weight: Data | None, as_r: bool) -> None:
        parts = [read_grades(x)]
        if y is not None:
            check_same_rows(x, y)
            parts.append(read_grades(y).set_axis(parts[0].index))
        self._weights = case_weights(weight, parts[0], isinstance(x, pd.DataFrame))
        frame = pd.concat(parts, axis=1)
        refuse_fractions(frame)
        varies = frame.min().to_numpy() < frame.max().to_numpy()
        self._split = None if y is None else int(varies[: parts[0].shape[1]].sum())
        if varies.sum() < 2 or self._split in (0, varies.sum()):
            raise Refusal("Fewer than two columns vary. Give two or more.", "too_few_variables")
        if not varies.all():
            names = ", ".join(map(quoted, frame.columns[~varies]))
            warn(f"Constant columns are left out: {names}.", stacklevel=4)
        self.frame, self._as_r = frame.loc[:, varies], as_r

    def fit(
        self, frame: pd.DataFrame, fill: Fill, correct: float, shared: bool, smooth: bool
    ) -> Matrix:
        """`frame` has the categories numbered from 0. `shared`: use whole columns' thresholds."""
        names, levels, departures = (
            frame.columns,
            int(frame.max().max()) + 1,
            Departures(self._as_r),
        )
        tau = column_thresholds(frame, levels, self._weights)
        if self._weights is not None and fill is _with_total_kept:
            in_r = column_thresholds(frame, levels)
            if (size := largest_difference(ndtr(tau), ndtr(in_r))) > 1e-12:
                departures.note(Deviation("unweighted_thresholds", size))
                tau = in_r if self._as_r else tau
        rho, flat = np.eye(len(names)), np.zeros((len(names), len(names)), dtype=bool)
        for tables, i, j in self._tables(frame, levels):
            shares, rows, columns = fill(tables, correct)
            rows, columns = (tau[i], tau[j]) if shared else (rows, columns)
            _refuse_overfull(rows, columns, names[j], names[i], correct)
            rho[i, j], flat[j, i] = most_likely(shares, rows, columns)
            rho[j, i] = rho[i, j]
        table = pd.DataFrame(rho, names, names)
        unbounded = _unbounded(names, flat)
        if self._split is not None:
            table = table.iloc[self._split :, : self._split]
        elif smooth and not np.isnan(rho).any():
            table = cor_smooth(table)
        cuts = pd.DataFrame(tau, names, range(1, levels))
        return LatentCorrelations(table, cuts, len(frame), unbounded, departures.found)

    def _tables(
        self, frame: pd.DataFrame, levels: int
    ) -> Iterator[tuple[Floats, Integers, Integers]]:
        codes = np.ascontiguousarray(frame.fillna(levels).to_numpy(dtype=np.int64).T)
        later, earlier = np.tril_indices(len(codes), -1)
        if self._split is not None:
            across = (later >= self._split) & (earlier < self._split)
            later, earlier = later[across], earlier[across]
        size = max(1, _CELLS_AT_ONCE // levels**2)
        for start in tracked(range(0, len(later), size)):
            i, j = later[start : start + size], earlier[start : start + size]
            tables = [
                cross_tables(
                    codes[one],
                    levels,
                    RankCodes(codes[batch], np.full(len(batch), levels)),
                    self._weights,
                )
                for one in np.unique(i)
                for batch in batches(j[i == one], len(frame))
            ]
            yield np.concatenate(tables), i, j


def is_table(x: Data) -> bool:
    """R goes by a class, and takes any 2 × 2 matrix for counts. `pd.crosstab` names both axes."""
    if isinstance(x, pd.DataFrame) and None not in (x.index.name, x.columns.name):
        # A pivoted table of answers names them too, but has more cases than any item has grades.
        return len(x) <= _MAX_CROSSED
    return read_grades(x).shape == (2, 2)


def _fourfold(given: Floats) -> Floats | None:
    """A 2 × 2 table from itself, its four cells, or two rates and the rate of both together."""
    if given.shape == (3, 1):
        first, second, both = given.ravel()
        given = np.array([[both, second - both], [first - both, 1 - first - second + both]])
        given[np.abs(given) < 1e-15] = 0
    table = given.reshape(2, 2).T if given.shape == (4, 1) else given
    if table.shape != (2, 2):
        return None
    if not (table >= 0).all():
        raise InputError("A 2 × 2 table has negative or missing counts. Give counts of 0 or more.")
    return table


def _refuse_with_counts(y: Data | None, weight: Data | None) -> None:
    if y is not None or weight is not None:
        raise InputError("x is a table of counts, so y and weight have no rows. Leave them out.")


def _of_table(counts: Floats, fill: Fill, correct: float) -> Matrix:
    names, size = pd.Index(["row", "column"]), max(2, *counts.shape)
    square = np.pad(counts, [(0, size - length) for length in counts.shape])
    shares, rows, columns = fill(square[None], correct)
    _refuse_overfull(rows, columns, names[:1], names[1:], correct)
    [rho], [flat] = most_likely(shares, rows, columns)
    return LatentCorrelations(
        pd.DataFrame([[1, rho], [rho, 1]], names, names),
        pd.DataFrame(np.vstack([rows, columns]), names, range(1, size)),
        round(counts.sum()),
        _unbounded(names, np.array([[False, flat], [False, False]])),
    )


def _with_total_kept(tables: Floats, correct: float) -> tuple[Floats, Floats, Floats]:
    """psych's polychoric does not count the correction into the total, so shares can pass 1."""
    seen = tables.any(axis=2, keepdims=True) & tables.any(axis=1, keepdims=True)
    filled = np.where(seen & (tables == 0), correct, tables)
    return _margins(ratio(filled, tables.sum(axis=(1, 2), keepdims=True)))


def _with_total_raised(tables: Floats, correct: float) -> tuple[Floats, Floats, Floats]:
    filled = np.where(tables == 0, correct, tables) * tables.any(axis=(1, 2), keepdims=True)
    return _margins(ratio(filled, filled.sum(axis=(1, 2), keepdims=True)))


def _margins(shares: Floats) -> tuple[Floats, Floats, Floats]:
    shares = np.nan_to_num(shares)
    return shares, thresholds(shares.sum(axis=2)), thresholds(shares.sum(axis=1))


def _refuse_overfull(
    rows: Floats, columns: Floats, first: "pd.Index[str]", second: "pd.Index[str]", correct: float
) -> None:
    overfull = np.flatnonzero((np.isnan(rows) | np.isnan(columns)).any(axis=1))
    if len(overfull):
        raise Refusal(
            f"The table of {quoted(first[overfull][0])} and {quoted(second[overfull][0])} has too "
            f"many empty cells for correct={correct}: they outweigh its top category. Use "
            "correct=0, or merge rare categories.",
            "too_few_rows",
        )


def _unbounded(names: "pd.Index[str]", flat: Flags) -> tuple[tuple[str, str], ...]:
    pairs = tuple((names[i], names[j]) for i, j in np.argwhere(flat))
    if pairs:
        first, second = map(quoted, pairs[0])
        warn(
            f"In {len(pairs)} of the pairs, first {first} with {second}, empty cells make a "
            "correlation of ±1 the most likely. The value given is only where the search stopped. "
            "Use global_=False with correct above 0, or merge rare categories.",
            stacklevel=5,
        )
    return pairs


def most_likely(shares: Floats, rows: Floats, columns: Floats) -> tuple[Floats, Flags]:
    """Each table's correlation, and whether ±1 would do as well."""

    def misfit(rho: Floats, which: Integers) -> Floats:
        cells = cell_probabilities(rows[which], columns[which], rho)
        logs = np.log(np.maximum(cells, np.finfo(float).tiny))
        total: Floats = -(shares[which] * logs).sum(axis=(1, 2))
        return total

    rho = minimise(misfit, np.full(len(shares), -1.0), np.ones(len(shares)))
    informed = np.isfinite(rows).any(axis=1) & np.isfinite(columns).any(axis=1)
    informed &= shares.any(axis=(1, 2))
    every = np.arange(len(rho))
    unbounded = misfit(np.sign(rho) * (1 - 1e-12), every) < misfit(rho, every) + 1e-12
    return np.where(informed, rho, np.nan), informed & unbounded
