"""Horn's parallel analysis, as psych's `fa.parallel`, draw for draw."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import gammaincinv

from parity.errors import InputError, Refusal, collected_warnings, warn
from parity.progress import tracked
from parity.stats.conventions import r_conventions
from parity.stats.correlation.cor import Use, cor
from parity.stats.correlation.matrices import refuse_singular
from parity.stats.deviations import Departures, Deviation
from parity.stats.display import Block, Result
from parity.stats.factor.extraction import NEEDS_INVERSE, extract, reduced_values
from parity.stats.factor.one_factor import multiple_correlations, one_factor_values
from parity.stats.factor.sample import read_sample
from parity.stats.inputs import Data, Floats, check_choice, check_count, check_flags, check_number
from parity.stats.numerics.linalg import cov2cor, eigenvalues
from parity.stats.numerics.memo import memo
from parity.stats.numerics.random import RandomStream, Seed
from parity.stats.numerics.threads import side_by_side, threads_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROWS_PRINTED = 10
_THREADED_CELLS = 20_000
_MAX_SHARED_CELLS = 2**23


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Observed eigenvalues beside those of noise. Every array has one entry for each eigenvalue.

    Attributes
    ----------
    observed : ndarray
        Those of the data.
    threshold : ndarray
        The quantile of those of noise, which decides.
    simulated, resampled : ndarray or None
        The means over the normal simulations and over the resamples, where these were drawn.
    mean : ndarray
        Whichever of those two means belongs to the threshold.
    """

    observed: Floats
    threshold: Floats
    simulated: Floats | None
    resampled: Floats | None
    mean: Floats

    @classmethod
    def of(
        cls, observed: Floats, simulated: list[Floats], resampled: list[Floats], quantile: float
    ) -> Self:
        deciding = simulated or resampled
        return cls(
            observed=observed,
            threshold=np.quantile(deciding, quantile, axis=0),
            simulated=np.mean(simulated, axis=0) if simulated else None,
            resampled=np.mean(resampled, axis=0) if resampled else None,
            mean=np.mean(deciding, axis=0),
        )

    @property
    def count(self) -> int:
        """How many eigenvalues exceed their thresholds before the first that does not."""
        return int(np.logical_and.accumulate(self.observed > self.threshold).sum())

    @property
    def margin_kept(self) -> float | None:
        """How far the thresholds would have to rise for the count to fall."""
        leads = (self.observed - self.threshold)[: self.count]
        return float(leads.min()) if len(leads) else None

    @property
    def margin_next(self) -> float | None:
        """How far the first eigenvalue that does not count lies below its threshold."""
        shortfalls = (self.threshold - self.observed)[self.count :]
        return float(shortfalls[0]) if len(shortfalls) else None


@dataclass(frozen=True, repr=False, eq=False)
class ParallelAnalysis(Result):
    """The result of `fa_parallel`. Its properties give the same numbers under R's names.

    Attributes
    ----------
    pc_values : ndarray
        The eigenvalues of the correlation matrix.
    components, factors : Spectrum or None
        The eigenvalues, the thresholds and the `count`. Each is None unless it was asked for.
    n_obs : int
        The rows in each matrix of noise.
    quant : float
        The quantile that decided.
    deviations : tuple of Deviation
        Each way in which the result differs from R's, unless `as_r` was set.
    """

    pc_values: Floats
    components: Spectrum | None
    factors: Spectrum | None
    n_obs: int
    quant: float
    deviations: tuple[Deviation, ...] = ()

    @property
    def ncomp(self) -> int | None:
        return _r_count(self.components)

    @property
    def nfact(self) -> int | None:
        return _r_count(self.factors)

    @property
    def fa_values(self) -> Floats | None:
        return self.factors.observed if self.factors else None

    @property
    def pc_sim(self) -> Floats | None:
        return self.components.simulated if self.components else None

    @property
    def fa_sim(self) -> Floats | None:
        return self.factors.simulated if self.factors else None

    @property
    def pc_simr(self) -> Floats | None:
        return self.components.resampled if self.components else None

    @property
    def fa_simr(self) -> Floats | None:
        return self.factors.resampled if self.factors else None

    def plot_scree(self, ax: "Axes | None" = None) -> "Axes":
        """The components against the threshold that decides; the factors under `fa="fa"`."""
        from parity.plots.scree import scree

        name, found = next(self._screes())
        lines = {
            f"Noise, {100 * self.quant:g}% quantile": found.threshold,
            "Noise, mean": found.mean,
        }
        return scree(found.observed, lines, kept=found.count, xlabel=name.title(), ax=ax)

    def _screes(self) -> Iterator[tuple[str, Spectrum]]:
        for name, found in (("component", self.components), ("factor", self.factors)):
            if found:
                yield name, found

    def _blocks(self) -> Iterator[Block]:
        for name, found in self._screes():
            yield f"Parallel analysis suggests that the number of {name}s is {found.count}."
            columns = {"observed": found.observed, "threshold": found.threshold, "mean": found.mean}
            table = pd.DataFrame(columns, index=range(1, len(found.observed) + 1))
            yield table.head(max(_ROWS_PRINTED, found.count + 1))
        yield from (f"Differs from R: {deviation}." for deviation in self.deviations)


def _r_count(found: Spectrum | None) -> int | None:
    """R gives NA where no eigenvalue falls short."""
    return found.count if found and found.count < len(found.observed) else None


Method = Literal["minres", "uls", "ml", "pa", "wls", "gls"]
Which = Literal["both", "pc", "fa"]
Cor = Literal["cor", "poly", "tet", "mixed"]
Draws = Literal["normal", "wishart"]


@r_conventions(
    abbreviated=("use",),
    display_only=("error.bars", "main", "plot", "se.bars", "show.legend", "ylabel"),
    spellings={"fm": {"mle": "ml"}},
)
def fa_parallel(
    x: Data,
    n_obs: int | None = None,
    fm: Method = "minres",
    fa: Which = "both",
    nfactors: int = 1,
    *,
    n_iter: int = 20,
    smc: bool = False,
    sim: bool = True,
    quant: float = 0.95,
    cor: Cor = "cor",
    use: Use = "pairwise",
    correct: float = 0.5,
    seed: Seed | None = None,
    draws: Draws = "normal",
    as_r: bool = False,
) -> ParallelAnalysis:
    """Count components and factors by parallel analysis, as psych's ``fa.parallel``.

    The count is that of the leading eigenvalues that exceed those of noise.

    Parameters
    ----------
    x : DataFrame or array
        Raw data, or a correlation matrix.
    n_obs : int, optional
        The number of rows behind a matrix. Raw data without it are resampled as well as simulated.
    fm : {"minres", "uls", "ml", "pa", "wls", "gls"}, default "minres"
        The extraction that gives the communalities, as in `fa`.
    fa : {"both", "pc", "fa"}, default "both"
        Whether to count components, factors or both.
    nfactors : int, default 1
        The number of factors fitted for the communalities.
    n_iter : int, default 20
        The number of matrices of noise.
    smc : bool, default False
        Take the squared multiple correlations as communalities, and fit nothing.
    sim : bool, default True
        Simulate normal data. Otherwise the resamples decide.
    quant : float, default 0.95
        The quantile of the noise that an eigenvalue must exceed.
    cor : {"cor", "poly", "tet", "mixed"}, default "cor"
        Pearson's, polychoric or tetrachoric correlations, or those of `mixed_cor`.
    use : str, default "pairwise"
        How missing values are left out of the correlations, as in `cor`.
    correct : float, default 0.5
        What an empty cell counts as in polychoric and tetrachoric correlations.
    seed : int or array of int, optional
        The argument of R's ``set.seed``, or the whole of ``.Random.seed``. The draws are then R's.
    draws : {"normal", "wishart"}, default "normal"
        "wishart" simulates the same distribution at a cost that does not depend on the number of
        rows, and resamples nothing.
    as_r : bool, default False
        Give R's number even where it fails its own definition. See `deviations` in the result.

    Returns
    -------
    ParallelAnalysis
        The counts `ncomp` and `nfact`, and the eigenvalues behind them.

    References
    ----------
    Horn, J. L. (1965). A rationale and test for the number of factors in factor analysis.
    Psychometrika, 30, 179-185.

    Examples
    --------
    >>> import parity
    >>> x = parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]]
    >>> parity.fa_parallel(x, fa="pc", seed=1).ncomp
    2
    """
    check_choice("fm", fm, Method)
    check_choice("fa", fa, Which)
    check_choice("cor", cor, Cor)
    check_choice("draws", draws, Draws)
    check_number("quant", quant, 0, 1)
    check_flags(smc=smc, sim=sim, as_r=as_r)
    iterations, stream = check_count("n_iter", n_iter), RandomStream(seed)
    sample = read_sample(x, None, use, cor, False, correct)
    count = sample.check_factors("nfactors", nfactors)
    n, p = _rows(n_obs, sample.n_obs), len(sample.table)
    rows = sample.rows if n_obs is None and draws == "normal" else None
    if rows is None and not sim:
        raise InputError(
            "sim=False leaves only resampling, which needs raw data, no n_obs and normal draws."
        )
    if fa != "pc" and not smc and fm in NEEDS_INVERSE:
        _refuse_no_inverse(sample.table, n, fm)

    departures = Departures(as_r)
    common = (
        None
        if fa == "pc"
        else partial(_factor_values, fm=fm, count=count, smc=smc, departures=departures)
    )
    # Analyses of one size under one seed have the same noise.
    shape = (seed, draws, iterations, n, p) if rows is None and isinstance(seed, int) else None
    shared = memo() if shape and iterations * p * p <= _MAX_SHARED_CELLS else None
    association = partial(_association, kind=cor, use=use, correct=correct)

    def sources() -> Iterator[Callable[[], _Noise]]:
        """In R's order of draws: a resample, then a simulation."""
        if shared and shape in shared:
            yield from (partial(_Noise, one.r, one.components) for one in shared[shape])
            return
        for _ in range(iterations):
            if rows is not None:
                yield partial(_Noise.of, resampled_correlation(stream, rows, association))
            if sim:
                yield simulate(stream, n, p, draws, with_matrix=fa != "pc")

    def analysed(source: Callable[[], _Noise]) -> _Noise:
        r, values, _ = source()
        reduced = common(r, values, from_smc=False) if common and r is not None else None
        return _Noise(None if shared is None else r, values, reduced)

    kinds = ["resampled"] * (rows is not None) + ["simulated"] * bool(sim)
    cells = p * (n if draws == "normal" and sim else p)
    if common and not smc and (fm, count) != ("minres", 1):
        cells = 0  # these fits note their deviations, in order
    with threads_for(p):
        jobs = (partial(analysed, source) for source in sources())
        noise = list(tracked(side_by_side(jobs, cells, _THREADED_CELLS), iterations * len(kinds)))
        observed = common(sample.matrix, sample.values, from_smc=True) if common else None
    if shared is not None and noise[0].r is not None:
        shared[shape] = noise

    def spectrum(observed: Floats, drawn: list[Floats]) -> Spectrum:
        by_kind = {kind: drawn[at :: len(kinds)] for at, kind in enumerate(kinds)}
        simulated, resampled = by_kind.get("simulated", []), by_kind.get("resampled", [])
        return Spectrum.of(observed, simulated, resampled, quant)

    components = factors = None
    if fa != "fa":
        components = spectrum(sample.values, [one.components for one in noise])
    if observed is not None:
        factors = spectrum(observed, [one.factors for one in noise if one.factors is not None])
    return ParallelAnalysis(sample.values, components, factors, n, quant, departures.found)


class _Noise(NamedTuple):
    """A matrix of noise, where it is needed, and its eigenvalues."""

    r: Floats | None
    components: Floats
    factors: Floats | None = None

    @classmethod
    def of(cls, r: Floats) -> Self:
        return cls(r, eigenvalues(r))


def _factor_values(
    r: Floats,
    values: Floats,
    *,
    fm: Method,
    count: int,
    smc: bool,
    from_smc: bool,
    departures: Departures,
) -> Floats:
    """psych starts principal axes from SMCs for the data, but from ones for the noise."""
    if smc:
        return reduced_values(r, multiple_correlations(r, values))
    if (fm, count) == ("minres", 1):
        return one_factor_values(r, values)
    return extract(r, count, fm, start=from_smc, departures=departures).values


def _association(rows: pd.DataFrame, kind: Cor, use: Use, correct: float) -> Floats:
    """Of a resample: NaN where it happens to have no answer, so that it is drawn again."""
    try:
        if kind == "cor":
            return cor(rows, use=use).to_numpy()
        with collected_warnings():
            return read_sample(rows, None, use, kind, False, correct).matrix
    except Refusal:
        return np.full((1, 1), np.nan)


def _rows(n_obs: int | None, in_data: int | None) -> int:
    if n_obs is None and in_data is None:
        raise InputError("A correlation matrix needs the number of rows behind it. Give n_obs.")
    if n_obs is None and in_data is not None and in_data < 3:
        raise InputError(f"Parallel analysis needs at least 3 rows, and the data have {in_data}.")
    if n_obs is not None and in_data not in (None, n_obs):
        warn(
            f"The noise is simulated with n_obs={n_obs!r} rows, but the data have {in_data}.",
            stacklevel=4,
        )
    return check_count("n_obs", in_data if n_obs is None else n_obs, least=3)


def _refuse_no_inverse(r: pd.DataFrame, n: int, fm: Method) -> None:
    refuse_singular(r, f"so fm={fm!r} cannot be fitted", n)
    if n <= len(r):
        raise Refusal(
            f"With {n} rows of {len(r)} variables every simulated matrix is singular, so "
            f"fm={fm!r} cannot be fitted. Use fm='minres'.",
            "singular",
        )


_MAX_REDRAWS = 1000


def simulate(
    stream: RandomStream, n: int, p: int, draws: Draws, *, with_matrix: bool = True
) -> Callable[[], _Noise]:
    """Draw `cor(matrix(rnorm(n * p), n))`, or its Wishart twin. The arithmetic is deferred."""
    rank = min(n - 1, p)
    uniform = stream.uniform(rank if draws == "wishart" else 0)
    normal = stream.deferred_normal(n * p if draws == "normal" else rank * (2 * p - rank - 1) // 2)

    def finish() -> _Noise:
        if draws == "wishart":
            # Bartlett's decomposition gives the same distribution from about p²/2 draws.
            root = np.zeros((p, rank))
            np.fill_diagonal(root, np.sqrt(2 * gammaincinv((n - 1 - np.arange(rank)) / 2, uniform)))
            root[np.tri(p, rank, -1, dtype=bool)] = normal()
        else:
            root = normal().reshape(p, n)
            root -= root.mean(axis=1, keepdims=True)
        if with_matrix or n >= p:
            return _Noise.of(cov2cor(root @ root.T))
        # With few rows, ZZ′ is far smaller than Z′Z, and has its eigenvalues.
        root /= np.linalg.norm(root, axis=1, keepdims=True)
        return _Noise(None, np.append(eigenvalues(root.T @ root)[:rank], np.zeros(p - rank)))

    return finish


def resampled_correlation(
    stream: RandomStream, raw: pd.DataFrame, correlate: Callable[[pd.DataFrame], Floats]
) -> Floats:
    """Each column resampled on its own, NaN included, until every correlation is defined."""
    columns = raw.to_numpy().T
    for _ in range(_MAX_REDRAWS):
        rows = stream.sample(len(raw), columns.size, replace=True).reshape(columns.shape)
        drawn = np.take_along_axis(columns, rows, axis=1)
        r = correlate(pd.DataFrame(drawn.T, columns=raw.columns, copy=False))
        if not np.isnan(r).any():
            return r
    raise Refusal(
        f"{_MAX_REDRAWS} resamples in a row had an undefined correlation: some columns are "
        "nearly constant or nearly empty. Drop them, or give n_obs to simulate without resampling.",
        "missing_values",
    )
