"""Association between categories, as in DescTools.

Each measure takes two columns, of which the complete rows count, or a table of counts with x in
its rows. Levels that never occur are left out. A measure that is undefined is NaN.

The functions that end in `_of` work from sums alone, so that batches of rows can be added up first.
Their tables are the last two axes of an array, and may be stacked. Empty rows and columns count for
nothing, so tables of several sizes can be padded to one.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from parity.stats.conventions import r_conventions
from parity.stats.correlation.categories import UseNA, column, contingency_table, paired_codes
from parity.stats.correlation.cor import check_same_rows
from parity.stats.correlation.intervals import (
    CramerMethod,
    Interval,
    cramer_interval,
    lambda_slopes,
    normal_interval,
    partners,
    standard_error,
    tau_a_errors,
    tau_b_errors,
    tau_slopes,
)
from parity.stats.correlation.kendall import PairCounts, count_pairs, table_pairs
from parity.stats.correlation.ranks import RankCodes
from parity.stats.deviations import Code, Departures
from parity.stats.inputs import Data, Floats, check_choice, check_flags, numeric_frame

Direction = Literal["row", "column"]
"""The variable that is predicted."""
LambdaDirection = Literal["symmetric", "row", "column"]


@r_conventions(abbreviated=("direction", "usena"))
def goodman_kruskal_lambda(
    x: Data,
    y: Data | None = None,
    direction: LambdaDirection = "symmetric",
    conf_level: float | None = None,
    *,
    usena: UseNA = "no",
) -> float | Interval:
    """Goodman and Kruskal's lambda for two nominal variables, as DescTools' ``Lambda``.

    It is the share of wrong guesses at one variable's commonest level that knowing the other
    variable saves.

    Parameters
    ----------
    x : Series, array or DataFrame
        A column of categories, or a table of counts with this variable in its rows.
    y : Series or array, optional
        The other column, unless `x` is a table. Rows that lack either value are left out.
    direction : {"symmetric", "row", "column"}, default "symmetric"
        "row" predicts `x` from `y`, and "column" `y` from `x`.
    conf_level : float, optional
        Give confidence limits too, at this level, such as 0.95.
    usena : {"no", "ifany", "always"}, default "no"
        Unless "no", a missing value counts as a level of its own.

    Returns
    -------
    float or Interval
        From 0 to 1. NaN if it is undefined. With `conf_level`, its limits too.

    References
    ----------
    Goodman, L. A. and Kruskal, W. H. (1954). Measures of association for cross classifications.
    Journal of the American Statistical Association, 49, 732-764.

    Examples
    --------
    >>> import parity
    >>> counts = [[20, 5, 1], [8, 15, 6], [2, 7, 16]]
    >>> round(parity.goodman_kruskal_lambda(counts), 3)
    0.426
    """
    check_choice("direction", direction, LambdaDirection)
    table = contingency_table(x, y, usena=usena)
    value = float(lambda_of(table, direction))
    sides = [(table, False), (table.T, True)]
    sides = {"row": sides[:1], "column": sides[1:], "symmetric": sides}[direction]
    return _with_limits(value, conf_level, lambda: table, lambda _: lambda_slopes(sides, value), 0)


@r_conventions(abbreviated=("direction", "usena"))
def goodman_kruskal_tau(
    x: Data,
    y: Data | None = None,
    direction: Direction = "row",
    conf_level: float | None = None,
    *,
    usena: UseNA = "no",
) -> float | Interval:
    """Goodman and Kruskal's tau for two nominal variables, as DescTools' ``GoodmanKruskalTau``.

    It is the share of wrong guesses that knowing the other variable saves, when guesses are made in
    proportion to the frequencies.

    Parameters
    ----------
    x : Series, array or DataFrame
        A column of categories, or a table of counts with this variable in its rows.
    y : Series or array, optional
        The other column, unless `x` is a table. Rows that lack either value are left out.
    direction : {"row", "column"}, default "row"
        "row" predicts `x` from `y`, and "column" (tau-y) `y` from `x`.
    conf_level : float, optional
        Give confidence limits too, at this level, such as 0.95.
    usena : {"no", "ifany", "always"}, default "no"
        Unless "no", a missing value counts as a level of its own.

    Returns
    -------
    float or Interval
        From 0 to 1. NaN if it is undefined. With `conf_level`, its limits too.

    References
    ----------
    Goodman, L. A. and Kruskal, W. H. (1954). Measures of association for cross classifications.
    Journal of the American Statistical Association, 49, 732-764.

    Examples
    --------
    >>> import parity
    >>> counts = [[20, 5, 1], [8, 15, 6], [2, 7, 16]]
    >>> round(parity.goodman_kruskal_tau(counts), 3)
    0.237
    """
    check_choice("direction", direction, Direction)
    table = contingency_table(x, y, usena=usena)
    table = table if direction == "row" else table.T
    value = float(tau_of(table, "row"))
    return _with_limits(
        value, conf_level, lambda: table, lambda _: tau_slopes(table, value), -np.inf
    )


@r_conventions(abbreviated=("method", "usena"))
def cramer_v(
    x: Data,
    y: Data | None = None,
    correct: bool = False,
    *,
    conf_level: float | None = None,
    method: CramerMethod = "ncchisq",
    usena: UseNA = "no",
) -> float | Interval:
    """Cramér's V for two nominal variables, as DescTools' ``CramerV``.

    Parameters
    ----------
    x : Series, array or DataFrame
        A column of categories, or a table of counts with this variable in its rows.
    y : Series or array, optional
        The other column, unless `x` is a table. Rows that lack either value are left out.
    correct : bool, default False
        Remove the bias that makes noise with many levels look associated, by Bergsma's method.
    conf_level : float, optional
        Give confidence limits too, at this level, such as 0.95.
    method : {"ncchisq", "ncchisqadj", "fisher", "fisheradj"}, default "ncchisq"
        Limits from the noncentral chi-square or from Fisher's z, plain or adjusted for bias.
    usena : {"no", "ifany", "always"}, default "no"
        Unless "no", a missing value counts as a level of its own.

    Returns
    -------
    float or Interval
        From 0 to 1. NaN if it is undefined. With `conf_level`, its limits too.

    References
    ----------
    Bergsma, W. (2013). A bias-correction for Cramér's V and Tschuprow's T. Journal of the Korean
    Statistical Society, 42, 323-328.

    Examples
    --------
    >>> import parity
    >>> counts = [[20, 5, 1], [8, 15, 6], [2, 7, 16]]
    >>> round(parity.cramer_v(counts), 3)
    0.494
    """
    check_flags(correct=correct)
    check_choice("method", method, CramerMethod)
    table = contingency_table(x, y, usena=usena)
    value = float(cramer_v_of(table, correct))
    if conf_level is None:
        return value
    with np.errstate(divide="ignore", invalid="ignore"):
        return cramer_interval(table, value, float(cramer_v_of(table, False)), conf_level, method)


@r_conventions()
def correlation_ratio(x: Data, y: Data, correct: bool = False) -> float:
    """The correlation ratio η: the root of the share of variance that lies between groups.

    Parameters
    ----------
    x : Series or array
        Each row's group.
    y : Series or array
        Each row's number. Rows that lack either value are left out.
    correct : bool, default False
        Give Kelley's ε, the root of the adjusted R², which many small groups do not inflate.

    Returns
    -------
    float
        From 0 to 1. NaN with one group, or with a constant `y`.

    References
    ----------
    Kelley, T. L. (1935). An unbiased correlation ratio measure. Proceedings of the National Academy
    of Sciences, 21, 554-559.

    Examples
    --------
    >>> import parity
    >>> round(parity.correlation_ratio(["a", "a", "b", "b"], [1, 2, 4, 6]), 3)
    0.911
    """
    check_flags(correct=correct)
    labels, values = column(x, "x"), numeric_frame(column(y, "y")).to_numpy().ravel()
    check_same_rows(x, y)
    both = labels.notna().to_numpy() & ~np.isnan(values)
    groups, values = pd.factorize(labels[both])[0], values[both]
    sizes = np.bincount(groups)
    if len(sizes) < 2 or np.ptp(values) == 0:
        return np.nan
    # The first subtraction is exact for a large mean, and the division keeps squares in range.
    deviations = (values - values[0]) / np.ptp(values)
    deviations -= deviations.mean()
    between, total = (np.bincount(groups, deviations) ** 2 / sizes).sum(), deviations @ deviations
    if correct:
        return float(epsilon_of(between, total, len(values), len(sizes)))
    return float(np.sqrt(min(between / total, 1)))


@r_conventions()
def goodman_kruskal_gamma(
    x: Data, y: Data | None = None, conf_level: float | None = None
) -> float | Interval:
    """Goodman and Kruskal's gamma for ordinal variables, as DescTools' ``GoodmanKruskalGamma``.

    It is the concordant less the discordant pairs of cases, over the pairs that are not tied.

    Parameters
    ----------
    x : Series, array or DataFrame
        A column of numbers or ordered categories, or a table of counts with this variable in its
        rows.
    y : Series or array, optional
        The other column, unless `x` is a table. Rows that lack either value are left out.
    conf_level : float, optional
        Give confidence limits too, at this level, such as 0.95.

    Returns
    -------
    float or Interval
        From −1 to 1. NaN if it is undefined. With `conf_level`, its limits too.

    References
    ----------
    Goodman, L. A. and Kruskal, W. H. (1954). Measures of association for cross classifications.
    Journal of the American Statistical Association, 49, 732-764.

    Examples
    --------
    >>> import parity
    >>> counts = [[20, 5, 1], [8, 15, 6], [2, 7, 16]]
    >>> round(parity.goodman_kruskal_gamma(counts), 3)
    0.79
    """
    pairs, _, _ = _ordinal_pairs(x, y)
    value = ratio(pairs.excess, pairs.concordant + pairs.discordant).item()

    def slopes(table: Floats) -> Floats:
        excess, untied = partners(table)
        return np.asarray((excess - value * untied) / (pairs.concordant + pairs.discordant))

    return _with_limits(value, conf_level, lambda: contingency_table(x, y, True), slopes)


@r_conventions(display_only=("direction",))
def kendall_tau_a(
    x: Data, y: Data | None = None, *, conf_level: float | None = None, as_r: bool = False
) -> float | Interval:
    """Kendall's tau-a for two ordinal variables, as DescTools' ``KendallTauA``.

    It is the concordant less the discordant pairs of cases, over all pairs. It suits variables
    without ties.

    Parameters
    ----------
    x : Series, array or DataFrame
        A column of numbers or ordered categories, or a table of counts with this variable in its
        rows.
    y : Series or array, optional
        The other column, unless `x` is a table. Rows that lack either value are left out.
    conf_level : float, optional
        Give confidence limits too, at this level, such as 0.95.
    as_r : bool, default False
        Give R's number even where it fails its own definition. See `deviations` in the result.

    Returns
    -------
    float or Interval
        From −1 to 1. NaN if it is undefined. With `conf_level`, its limits too.

    References
    ----------
    Kendall, M. G. (1945). The treatment of ties in ranking problems. Biometrika, 33, 239-251.

    Examples
    --------
    >>> import parity
    >>> counts = [[20, 5, 1], [8, 15, 6], [2, 7, 16]]
    >>> round(parity.kendall_tau_a(counts), 3)
    0.395
    """
    pairs, n, _ = _ordinal_pairs(x, y)
    value = ratio(pairs.excess, n * (n - 1) / 2).item()
    return _with_either_limits(value, conf_level, x, y, "cells_for_cases", as_r)


@r_conventions()
def kendall_tau_b(
    x: Data, y: Data | None = None, conf_level: float | None = None, *, as_r: bool = False
) -> float | Interval:
    """Kendall's tau-b for two ordinal variables, as DescTools' ``KendallTauB``.

    It is the concordant less the discordant pairs of cases, over the geometric mean of the pairs
    that each variable does not tie. It can reach ±1 in a square table.

    Parameters
    ----------
    x : Series, array or DataFrame
        A column of numbers or ordered categories, or a table of counts with this variable in its
        rows.
    y : Series or array, optional
        The other column, unless `x` is a table. Rows that lack either value are left out.
    conf_level : float, optional
        Give confidence limits too, at this level, such as 0.95.
    as_r : bool, default False
        Give R's number even where it fails its own definition. See `deviations` in the result.

    Returns
    -------
    float or Interval
        From −1 to 1. NaN if it is undefined. With `conf_level`, its limits too.

    References
    ----------
    Kendall, M. G. (1945). The treatment of ties in ranking problems. Biometrika, 33, 239-251.

    Examples
    --------
    >>> import parity
    >>> counts = [[20, 5, 1], [8, 15, 6], [2, 7, 16]]
    >>> round(parity.kendall_tau_b(counts), 3)
    0.587
    """
    value = _ordinal_pairs(x, y)[0].tau_b().item()
    return _with_either_limits(value, conf_level, x, y, "tau_b_variance", as_r)


@r_conventions()
def stuart_tau_c(
    x: Data, y: Data | None = None, conf_level: float | None = None
) -> float | Interval:
    """Stuart's tau-c for two ordinal variables, as DescTools' ``StuartTauC``.

    It is the concordant less the discordant pairs of cases, scaled so that it can reach ±1 in a
    table of any shape.

    Parameters
    ----------
    x : Series, array or DataFrame
        A column of numbers or ordered categories, or a table of counts with this variable in its
        rows.
    y : Series or array, optional
        The other column, unless `x` is a table. Rows that lack either value are left out.
    conf_level : float, optional
        Give confidence limits too, at this level, such as 0.95.

    Returns
    -------
    float or Interval
        From −1 to 1. NaN if it is undefined. With `conf_level`, its limits too.

    References
    ----------
    Stuart, A. (1953). The estimation and comparison of strengths of association in contingency
    tables. Biometrika, 40, 105-110.

    Examples
    --------
    >>> import parity
    >>> counts = [[20, 5, 1], [8, 15, 6], [2, 7, 16]]
    >>> round(parity.stuart_tau_c(counts), 3)
    0.585
    """
    pairs, n, fewer_levels = _ordinal_pairs(x, y)
    per_pair = ratio(2 * fewer_levels, n**2 * (fewer_levels - 1))
    value = (pairs.excess * per_pair).item()
    return _with_limits(
        value,
        conf_level,
        lambda: contingency_table(x, y, True),
        lambda table: partners(table)[0] * per_pair,
    )


def _with_either_limits(
    value: float, level: float | None, x: Data, y: Data | None, code: Code, as_r: bool
) -> float | Interval:
    """For the two measures whose standard error R gets wrong."""
    check_flags(as_r=as_r)
    if level is None or np.isnan(value):
        return value if level is None else normal_interval(value, value, level)
    errors, departures = (
        tau_a_errors if code == "cells_for_cases" else tau_b_errors,
        Departures(as_r),
    )
    both = [
        normal_interval(value, one, level) for one in errors(contingency_table(x, y, True), value)
    ]
    _, lower, upper = departures.choose(code, *map(np.asarray, both)).tolist()
    return Interval(value, lower, upper, level, departures.found)


def _with_limits(
    value: float,
    level: float | None,
    counts: Callable[[], Floats],
    slopes: Callable[[Floats], Floats],
    least: float = -1,
) -> float | Interval:
    """The table is counted only for an interval: the ordinal measures themselves need none."""
    if level is None:
        return value
    error = value if np.isnan(value) else standard_error(table := counts(), slopes(table))
    return normal_interval(value, error, level, least)


def _ordinal_pairs(x: Data, y: Data | None) -> tuple[PairCounts, float, int]:
    """The pairs of cases, the number of cases, and the levels of the variable that has fewer."""
    if y is None:
        table = contingency_table(x, None, ordered=True)
        return table_pairs(table[None]), table.sum(), min(table.shape)
    first, second = paired_codes(x, y, ordered=True)
    if not len(first):
        return PairCounts(*np.zeros((4, 1))), 0, 0
    height, width = int(first.max()) + 1, int(second.max()) + 1
    [(_, pairs)] = count_pairs(
        first, height, RankCodes(second[None], np.array([width])), np.arange(1)
    )
    return pairs, float(len(first)), min(height, width)


def lambda_of(tables: Floats, direction: LambdaDirection) -> Floats:
    """Goodman and Kruskal's lambda: the share of wrong modal guesses that the other one saves."""
    sides = {"row": [tables], "column": [tables.mT], "symmetric": [tables, tables.mT]}[direction]
    n = tables.sum(axis=(-2, -1))
    blind = sum(side.sum(axis=-1).max(axis=-1, initial=0) for side in sides)
    informed = sum(side.max(axis=-2, initial=0).sum(axis=-1) for side in sides)
    return ratio(informed - blind, len(sides) * n - blind)


def tau_of(tables: Floats, direction: Direction) -> Floats:
    """Goodman and Kruskal's tau: the same for guesses in proportion to the frequencies."""
    tables = tables if direction == "row" else tables.mT
    n = tables.sum(axis=(-2, -1))
    blind = (tables.sum(axis=-1) ** 2).sum(axis=-1)
    informed = np.nansum(ratio((tables**2).sum(axis=-2), tables.sum(axis=-2)), axis=-1)
    return ratio(n * informed - blind, n**2 - blind)


def cramer_v_of(tables: Floats, correct: bool = True) -> Floats:
    """Cramér's V, by default with Bergsma's correction for its bias."""
    rows, columns = np.einsum("...ij->...i", tables), np.einsum("...ij->...j", tables)
    n = np.einsum("...i->...", rows)
    # Residuals, rather than Σ N²/rc − 1, leave independence at 0 and not at the root of a rounding.
    margins = rows[..., None] * columns[..., None, :].astype(float)
    residuals = tables * n[..., None, None].astype(float)
    residuals -= margins
    residuals /= np.where(n > 0, n, 1)[..., None, None]
    margins[margins == 0] = np.inf
    phi_squared = np.einsum("...ij,...ij->...", residuals, residuals / margins)
    r, c = ((margin > 0).sum(axis=-1) - 1 for margin in (rows, columns))
    if not correct:
        return np.sqrt(ratio(phi_squared, np.minimum(r, c)))
    unbiased = np.maximum(phi_squared - ratio(r * c, n - 1), 0)
    return np.sqrt(ratio(unbiased, np.minimum(r - ratio(r**2, n - 1), c - ratio(c**2, n - 1))))


def epsilon_of(between: ArrayLike, total: ArrayLike, n: ArrayLike, groups: ArrayLike) -> Floats:
    """Kelley's ε, the root of the adjusted R², from sums of squares and the non-empty groups."""
    unexplained = (1 - ratio(between, total)) * ratio(np.subtract(n, 1), np.subtract(n, groups))
    return np.where(np.greater(groups, 1), np.sqrt(np.clip(1 - unexplained, 0, 1)), np.nan)


def ratio(above: ArrayLike, below: ArrayLike) -> Floats:
    """A quotient, or NaN where the divisor is not positive."""
    result = np.full(np.broadcast(above, below).shape, np.nan)
    np.divide(above, below, out=result, where=np.greater(below, 0))
    return result
