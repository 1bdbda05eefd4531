"""Cronbach's alpha with its item statistics, as psych's `alpha`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtri, fdtri

from parity.errors import InputError, Refusal, warn
from parity.stats.conventions import r_conventions
from parity.stats.correlation.cor import Use, cor, cov
from parity.stats.correlation.matrices import is_matrix, refuse_constants, refuse_undefined
from parity.stats.correlation.pearson import moments
from parity.stats.deviations import Departures, Deviation
from parity.stats.display import Block, Result
from parity.stats.factor.extraction import smc
from parity.stats.factor.sample import check_row_count, read_matrix
from parity.stats.factor.scores import Impute, imputed
from parity.stats.inputs import (
    Data,
    Floats,
    Integers,
    as_series,
    check_choice,
    check_count,
    check_flags,
    numeric_frame,
    quoted,
)
from parity.stats.numerics.linalg import cov2cor, eigen
from parity.stats.numerics.random import RandomStream, Seed
from parity.stats.rotation.orientation import signs

F_LIMIT = 400_000
_WELL_CONDITIONED = 1e-4


@dataclass(frozen=True, repr=False, eq=False)
class Alpha(Result):
    """The reliability of the sum of p items, after reverse keying.

    Attributes
    ----------
    total : Series
        "raw_alpha", "std_alpha", Guttman's "g6(smc)", "average_r", the signal to noise "s/n" and
        "median_r". With a count of rows also the standard error "ase", and with raw data the "mean"
        and "sd" of the scores.
    alpha_drop : DataFrame or None
        A row for each item: the same figures without it. None for two items.
    item_stats : DataFrame
        Each item's correlation with the score ("raw_r"), with the sum of standardised items
        ("std_r"), corrected for overlap ("r_cor") and with the other items ("r_drop"); and its
        "n", "mean" and "sd". A matrix gives "r", "r_cor" and "r_drop".
    response_freq : DataFrame or None
        The share of each answer and of missing ones, before keying, in items with few answers.
    keys : Series
        1 for each item, or -1 where it was reversed.
    scores : Series or None
        Each row's mean over the items that it answered, or with `cumulative` their sum.
    feldt, boot_ci : Series or None
        The 95% interval of raw alpha by Feldt's method, and by the bootstrap.
    deviations : tuple of Deviation
        Where the result departs from R's.

    Examples
    --------
    >>> import parity
    >>> fit = parity.alpha({"a": [1, 2, 4, 5], "b": [2, 1, 5, 4], "c": [5, 3, 2, 1]}, keys=["c"])
    >>> fit.alpha_drop["raw_alpha"].round(2).tolist()
    [0.78, 0.98, 0.89]
    """

    total: "pd.Series[float]"
    alpha_drop: pd.DataFrame | None
    item_stats: pd.DataFrame
    response_freq: pd.DataFrame | None
    keys: "pd.Series[int]"
    scores: "pd.Series[float] | None"
    feldt: "pd.Series[float] | None"
    boot_ci: "pd.Series[float] | None"
    deviations: tuple[Deviation, ...]

    def _blocks(self) -> Iterable[Block]:
        yield f"Reliability of {len(self.keys)} items"
        yield self.total.to_frame("").T
        for name, limits in (("Feldt", self.feldt), ("bootstrap", self.boot_ci)):
            if limits is not None:
                yield f"95% interval ({name}): {limits.iloc[0]:.3f} to {limits.iloc[-1]:.3f}."
        if self.alpha_drop is not None:
            yield from ("If an item is dropped", self.alpha_drop.set_axis(marked(self.keys)))
        yield from ("Items", self.item_stats.set_axis(marked(self.keys)))
        yield from (f"Differs from R: {deviation}." for deviation in self.deviations)


@r_conventions(
    abbreviated=("use",),
    display_only=("title", "warnings"),
    spellings={"impute": {"means": "mean", "medians": "median"}},
)
def alpha(
    x: Data,
    keys: Any = None,
    cumulative: bool = False,
    *,
    max: int = 10,
    check_keys: bool = False,
    n_iter: int = 1,
    delete: bool = True,
    use: Use = "pairwise",
    n_obs: int | None = None,
    impute: Impute | None = None,
    discrete: bool = True,
    seed: Seed | None = None,
    as_r: bool = False,
) -> Alpha:
    """Find Cronbach's alpha, and what each item adds to it, as psych's ``alpha``.

    Parameters
    ----------
    x : DataFrame or array
        The items, or their covariance or correlation matrix.
    keys : list, Series or dict, optional
        The names of the items to reverse; or 1 or -1 for every item; or one scale, as
        ``{"agreeable": ["-A1", "A2", "A3"]}``, which also picks its items out of `x`. A reversed
        item is taken from the sum of the least and the greatest answer to any item.
    cumulative : bool, default False
        Score by the sum of the items, not their mean.
    max : int, default 10
        Shares of answers are given for items that have at most this many, all whole numbers.
    check_keys : bool, default False
        Reverse the items that load negatively on the first principal component, whatever `keys`
        says. Otherwise such items are only warned of.
    n_iter : int, default 1
        Above 1, the number of bootstrap samples.
    delete : bool, default True
        Leave out constant items, with a warning. As in R, they still count in the scores.
    use : str, default "pairwise"
        How missing values are left out, as in `cor`.
    n_obs : int, optional
        The number of rows behind a matrix.
    impute : {"median", "mean"}, optional
        Fill in missing answers first.
    discrete : bool, default True
        Give the shares of answers.
    seed : int or array of int, optional
        The argument of R's ``set.seed``, for the bootstrap.
    as_r : bool, default False
        Give R's number even where it fails its own definition. See `deviations` in the result.

    Returns
    -------
    Alpha
        `total`, `alpha_drop`, `item_stats`, `keys` and `scores`.

    References
    ----------
    Cronbach, L. J. (1951). Coefficient alpha and the internal structure of tests. Psychometrika,
    16, 297-334.

    Duhachek, A. and Iacobucci, D. (2004). Alpha's standard error (ASE). Journal of Applied
    Psychology, 89, 792-808.

    Examples
    --------
    >>> import parity
    >>> items = {"a": [1, 2, 4, 5], "b": [2, 1, 5, 4], "c": [5, 3, 2, 1]}
    >>> float(parity.alpha(items, keys=["c"]).total["raw_alpha"].round(3))
    0.923
    """
    check_flags(cumulative=cumulative, check_keys=check_keys, delete=delete, discrete=discrete)
    check_choice("use", use, Use)
    frame, rows, key = read_items(x, keys)
    if rows is None:
        matrix = read_matrix(frame, n_obs, covar=True).table
        c, r = matrix.to_numpy(), cov2cor(matrix.to_numpy())
    else:
        check_row_count(rows, n_obs)
        if impute is not None:
            check_choice("impute", impute, Impute)
            rows = imputed(rows, impute)
        frame, n_obs = _varying(rows, delete), len(rows)
        correlation = cor(frame, use=use)
        refuse_undefined(correlation, frame)
        c, r = cov(frame, use=use).to_numpy(), correlation.to_numpy()
    if len(c) < 2:
        raise Refusal("A scale needs two items that vary. Give more.", "too_few_variables")
    key = _keyed(
        key if len(key) == len(r) else key[frame.columns], r, check_keys, unkeyed=keys is None
    )
    c, r = (matrix * np.outer(key, key) for matrix in (c, r))

    shared = smc(r)
    total = _coefficients(c, r, shared, n_obs)
    items = _item_correlations(c, r, shared)
    scores = shares = boot_ci = None
    if rows is not None:
        shares = _shares(frame, check_count("max", max)) if discrete else None
        answers, used = rows.to_numpy(), rows.columns.get_indexer(key.index)
        if len(turned := used[key.to_numpy() < 0]):
            answers = answers.copy("F")
            answers[:, turned] = np.nanmax(frame) + np.nanmin(frame) - answers[:, turned]
        answered, sums, _ = _summary(answers.T, spread=False)
        with np.errstate(invalid="ignore"):
            scores = pd.Series(sums if cumulative else sums / answered, rows.index)
        total |= {"mean": scores.mean(), "sd": scores.std()}
        keyed = answers if len(used) == answers.shape[1] else answers[:, used]
        n, sums, sd = _summary(keyed)
        raw_r = np.ravel(cor(keyed, scores.to_numpy()[:, None], use=use))
        items = {
            "n": n,
            "raw_r": raw_r,
            "std_r": items.pop("r"),
            **items,
            "mean": sums / n,
            "sd": sd,
        }
    if check_count("n_iter", n_iter) > 1:
        if rows is None:
            raise InputError("The bootstrap needs the raw data. Give them, or leave out n_iter.")
        boot_ci = _bootstrap(keyed, n_iter, seed)
    total = {name: total[name] for name in sorted(total, key="median_r".__eq__) if name != "var_r"}
    feldt, departures = None, Departures(as_r)
    if n_obs is not None:
        # Given a matrix, psych counts its rows.
        right, in_r = (_feldt(total["raw_alpha"], n, len(c)) for n in (n_obs, len(frame)))
        feldt = pd.Series(
            departures.choose("interval_without_rows", right, in_r), ["lower", "upper"]
        )
    dropped = (
        _dropped(c, r, n_obs if (n_obs or 0) > len(c) else None).set_axis(key.index)
        if len(c) > 2
        else None
    )
    by_item = pd.DataFrame(items, frame.columns)
    return Alpha(
        pd.Series(total), dropped, by_item, shares, key, scores, feldt, boot_ci, departures.found
    )


def read_items(x: Data, keys: Any) -> tuple[pd.DataFrame, pd.DataFrame | None, "pd.Series[int]"]:
    """The items' table; the same again if it holds raw data; and each item's sign."""
    scale: Any = next(iter(keys.values())) if isinstance(keys, Mapping) and len(keys) == 1 else None
    if np.ndim(scale) == 1:
        table = x if isinstance(x, pd.DataFrame) else numeric_frame(x)
        keys = {
            name if name in table else str(name).removeprefix("-"): 1 if name in table else -1
            for name in scale
        }
        _refuse_unknown(keys, table.columns)
        square = table.index.equals(table.columns)
        x = table.loc[list(keys) if square else slice(None), list(keys)]
    frame = numeric_frame(x)
    return frame, None if is_matrix(frame) else frame, read_keys(keys, frame.columns)


def read_keys(keys: Any, items: "pd.Index[Any]") -> "pd.Series[int]":
    """1 for each item, or -1 where it is to be reversed."""
    key = pd.Series(1, items)
    if keys is None:
        return key
    keys = as_series(keys)
    given = pd.Series(keys if isinstance(keys, pd.Series) else np.ravel(keys))
    if given.dtype.kind not in "iuf":
        given = pd.Series(-1, given.unique())
    elif isinstance(given.index, pd.RangeIndex) and len(given) == len(items):
        given.index = items
    elif isinstance(given.index, pd.RangeIndex):
        given[:] = 0
    if not given.isin([1, -1]).all():
        raise InputError(f"Give the names to reverse, or 1 or -1 for each of {len(items)} items.")
    _refuse_unknown(given.index, items)
    key[given.index] = given.astype(int)
    return key


def marked(key: "pd.Series[int]") -> list[str]:
    """The items' names as psych prints them, with a minus after those that were reversed."""
    return [f"{name}-" if sign < 0 else str(name) for name, sign in key.items()]


def standard_coefficients(r: Floats, shared: Floats) -> tuple[float, float]:
    """Alpha and Guttman's λ6, given the squared multiple correlations."""
    items, whole = len(r), r.sum()
    errors = (r.diagonal() * (1 - shared)).sum()
    return float((1 - r.trace() / whole) * items / (items - 1)), float(1 - errors / whole)


def _refuse_unknown(names: Iterable[Any], items: "pd.Index[Any]") -> None:
    for name in names:
        if name not in items:
            signed = " For signed names, give {'scale': [...]}." if str(name)[:1] == "-" else ""
            raise InputError(f"The keys name {quoted(name)}, which is not an item.{signed}")


def _varying(rows: pd.DataFrame, delete: bool) -> pd.DataFrame:
    if not delete:
        refuse_constants(rows, "so it adds nothing to the scale")
    varies = np.fmax.reduce(rows.to_numpy()) > np.fmin.reduce(rows.to_numpy())
    if not varies.all():
        names = ", ".join(map(quoted, rows.columns[~varies]))
        warn(f"These do not vary, and are left out: {names}.", stacklevel=4)
    if varies.sum() < 2:
        raise Refusal("A scale needs two items that vary. Give more.", "too_few_variables")
    return rows if varies.all() else rows.loc[:, varies]


def _summary(values: Floats, *, spread: bool = True) -> tuple[Integers, Floats, Floats | None]:
    """Each column's count, sum and standard deviation, without its missing values."""
    missing = np.isnan(values)
    whole = not missing.any()
    n = np.full(values.shape[1], len(values)) if whole else len(values) - missing.sum(axis=0)
    sums = (values if whole else np.where(missing, 0, values)).sum(axis=0)
    if not spread:
        return n, sums, None
    centred = values - sums / n
    centred[missing] = 0
    return n, sums, np.sqrt(np.einsum("ij,ij->j", centred, centred) / (n - 1))


def _keyed(key: "pd.Series[int]", r: Floats, check: bool, unkeyed: bool) -> "pd.Series[int]":
    first = eigen(r, 1)[1]
    against = (first * signs(first)).ravel() < 0
    if against.any() and (check or unkeyed):
        names = ", ".join(map(quoted, key.index[against]))
        done = "They were reversed." if check else "Name them in keys, or give check_keys=True."
        warn(f"These run against the scale: {names}. {done}", stacklevel=4)
    return key.abs().mask(against, -1) if check and against.any() else key


def _raw_alpha(c: Floats) -> float:
    return float((1 - c.trace() / c.sum()) * len(c) / (len(c) - 1))


def _coefficients(c: Floats, r: Floats, shared: Floats, n_obs: int | None) -> dict[str, float]:
    items, pairs = len(c), r[np.tri(len(r), k=-1, dtype=bool)]
    whole, own, mean = c.sum(), c.trace(), pairs.mean()
    if not (whole > 1e-12 * own and r.sum() > 1e-12):
        raise Refusal("The items cancel, so their sum does not vary. Key them.", "constant")
    found = dict(zip(("std_alpha", "g6(smc)"), standard_coefficients(r, shared), strict=True))
    with np.errstate(divide="ignore"):
        found |= {"average_r": mean, "s/n": items * mean / (1 - mean)}
    if n_obs is not None:
        spread = whole * ((c * c).sum() + own**2) - 2 * own * (c.sum(axis=0) ** 2).sum()
        found["ase"] = np.sqrt(np.maximum(2 * spread / whole**3 / n_obs, 0)) * items / (items - 1)
    variance = pairs.var(ddof=1) if len(pairs) > 1 else np.nan
    return {"raw_alpha": _raw_alpha(c), **found, "var_r": variance, "median_r": np.median(pairs)}


def _dropped(c: Floats, r: Floats, n_obs: int | None) -> pd.DataFrame:
    values, vectors = eigen(r)
    regular = values[-1] > _WELL_CONDITIONED * values[0]
    inverse = (vectors / values) @ vectors.T if regular else r
    rows = []
    for item, kept in enumerate(~np.eye(len(c), dtype=bool)):
        others = r[kept][:, kept]
        if regular:
            # The inverse without an item follows from the whole one.
            left = inverse.diagonal()[kept] - inverse[item, kept] ** 2 / inverse[item, item]
        shared = np.clip(1 - 1 / left, 0, 1) if regular else smc(others)
        rows.append(_coefficients(c[kept][:, kept], others, shared, n_obs))
    names = [{"ase": "alpha_se", "median_r": "med_r"}.get(name, name) for name in rows[0]]
    return pd.DataFrame(np.array([list(row.values()) for row in rows]), columns=names)


def _item_correlations(c: Floats, r: Floats, shared: Floats) -> dict[str, Any]:
    common = r.sum(axis=0) - 1 + shared
    own, others = c.diagonal(), c.sum(axis=0) - c.diagonal()
    with np.errstate(invalid="ignore", divide="ignore"):
        return {
            "r": r.sum(axis=0) / np.sqrt(r.sum()),
            "r_cor": common / np.sqrt(common.sum()),
            "r_drop": others / np.sqrt(own * (c.sum() - 2 * others - own)),
        }


def _shares(items: pd.DataFrame, most: int) -> pd.DataFrame | None:
    tallies, missing = {}, []
    for name, column in zip(items.columns, items.to_numpy().T, strict=True):
        given = column[~np.isnan(column)]
        if (given == np.rint(given)).all() and len(
            (found := np.unique_counts(given)).values
        ) <= most:
            tallies[name] = dict(zip(found.values, found.counts / len(given), strict=True))
            missing.append(1 - len(given) / len(column))
    if not tallies:
        return None
    answers = sorted(set().union(*tallies.values()))
    shares = [[tally.get(one, 0.0) for one in answers] for tally in tallies.values()]
    names = [f"{one:z.0f}" for one in answers]
    return pd.DataFrame(np.c_[shares, missing], pd.Index(tallies), [*names, "miss"])


def _feldt(raw_alpha: float, n_obs: int, items: int) -> Floats:
    rows, tails = n_obs - 1, np.array([0.025, 0.975])
    within = rows * (items - 1)
    # This far out, R's qf takes the limit of the F distribution.
    ratios = chdtri(rows, tails) / rows if within > F_LIMIT else fdtri(rows, within, 1 - tails)
    return np.asarray(1 - (1 - raw_alpha) * ratios, dtype=float)


def _bootstrap(values: Floats, samples: int, seed: Seed | None) -> "pd.Series[float]":
    stream = RandomStream(seed)
    drawn = (values[stream.sample(len(values), replace=True)] for _ in range(int(samples)))
    alphas = [_raw_alpha(moments(rows).covariance()) for rows in drawn]
    return pd.Series(np.quantile(alphas, [0.025, 0.5, 0.975]), ["2.5%", "50%", "97.5%"])
