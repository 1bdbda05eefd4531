"""What is timed: one task for each row of the table in docs/performance.md."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from scipy.cluster.hierarchy import linkage

import parity
from benchmarks import peers
from benchmarks.data import FACTORS, factor_table
from parity.rbridge.session import RSession
from parity.stats.factor.parallel_analysis import Draws
from parity.validation.diff.tolerances import TOLERANCES, Tolerance

Engine = Callable[[pd.DataFrame], ArrayLike]

# Means of 100 eigenvalues from other draws: over five standard errors of their difference.
OTHER_DRAWS = 0.015
# A peer with its own stopping rule or thresholds can agree to two decimals only.
OTHER_METHOD = 5e-3


@dataclass(frozen=True)
class Task:
    title: str
    data: Callable[[RSession], pd.DataFrame]
    ours: Engine
    r: str
    """The name of R's function in tasks.R."""
    tolerance: float
    target: float
    """How many times faster than R we mean to be, on one thread."""
    peers: Mapping[str, Engine] = field(default_factory=dict)
    peer_tolerance: float = 1e-10
    forked_tolerance: float | None = None
    """Set where psych uses more cores by forking, rather than through BLAS."""


def _large(_: RSession) -> pd.DataFrame:
    return factor_table(20_000, 200)


def _middling(_: RSession) -> pd.DataFrame:
    return factor_table(4_000, 120)


def _graded(_: RSession) -> pd.DataFrame:
    """Six measurements, six answers from 1 to 5, and six of 0 or 1."""
    x = factor_table(3_000, 18)
    return pd.concat(
        [x.iloc[:, :6], x.iloc[:, 6:12].round().clip(-2, 2) + 3, (x.iloc[:, 12:] > 0.3) * 1.0],
        axis=1,
    )


def _usual(
    title: str,
    data: Callable[[RSession], pd.DataFrame],
    ours: Engine,
    r: str,
    tolerance: Tolerance = "closed_form",
    peers: Mapping[str, Engine] | None = None,
) -> Task:
    """A function with no target of its own is to be twice as fast as R."""
    return Task(title, data, ours, r, TOLERANCES[tolerance], target=2, peers=peers or {})


def _correlations(rows: int, columns: int) -> Callable[[RSession], pd.DataFrame]:
    return lambda _: parity.cor(factor_table(rows, columns))


def _loadings(_: RSession) -> pd.DataFrame:
    return parity.principal(factor_table(2000, 1000), FACTORS, rotate="none").loadings


def _bfi(session: RSession) -> pd.DataFrame:
    bfi: pd.DataFrame = session.call("getExportedValue", {"ns": "psych", "name": "bfi"}).value
    return bfi.iloc[:, :25]


def _parallel(draws: Draws) -> Engine:
    def run(r: pd.DataFrame) -> ArrayLike:
        found = parity.fa_parallel(r, n_obs=5000, n_iter=100, seed=1, draws=draws)
        return np.asarray(np.r_[found.ncomp, found.nfact, found.pc_sim, found.fa_sim])

    return run


def _screening(x: pd.DataFrame) -> ArrayLike:
    record = parity.screen(x, bootstrap=0).record
    assert record.counts is not None
    assert record.pca is not None
    counts = record.counts.n_components, record.counts.n_factors
    communality = [record.pca.communality[name] for name in record.modelled]
    return np.hstack([x.columns.isin(record.kept), counts, communality])


TASKS = {
    "pearson": Task(
        "Pearson, 20,000 × 200",
        _large,
        parity.cor,
        "pearson",
        TOLERANCES["correlation"],
        target=8,
        peers={"numpy": lambda x: np.corrcoef(x, rowvar=False)},
    ),
    "pairwise": Task(
        "The same, 5% missing, pairwise",
        lambda _: factor_table(20_000, 200, missing=0.05),
        lambda x: parity.cor(x, use="pairwise.complete.obs"),
        "pairwise",
        TOLERANCES["correlation"],
        target=20,
        peers={"pandas": pd.DataFrame.corr},
    ),
    "spearman": Task(
        "Spearman, 20,000 × 200",
        _large,
        lambda x: parity.cor(x, method="spearman"),
        "spearman",
        TOLERANCES["correlation"],
        target=4,
        peers={
            "scipy": lambda x: stats.spearmanr(x).statistic,
            "pandas": lambda x: x.corr("spearman"),
        },
    ),
    "kendall": Task(
        "Kendall, 2,000 × 20",
        lambda _: factor_table(2000, 20),
        lambda x: parity.cor(x, method="kendall"),
        "kendall",
        TOLERANCES["correlation"],
        target=100,
        peers={"pandas": lambda x: x.corr("kendall")},
    ),
    "principal": Task(
        "`principal`, 20,000 × 200, 10 components, scores",
        _large,
        lambda x: parity.principal(x, FACTORS).communality,
        "principal",
        TOLERANCES["closed_form"],
        target=40,
        peers={"scikit-learn": peers.communalities},
    ),
    "factanal": Task(
        "`factanal`, the same, 10 factors",
        _large,
        lambda x: parity.factanal(x, FACTORS).uniquenesses,
        "factanal",
        TOLERANCES["optimiser"],
        target=2.5,
        peers={"scikit-learn": peers.uniquenesses},
        peer_tolerance=OTHER_METHOD,
    ),
    "parallel": Task(
        "`fa_parallel`, n = 5,000, p = 100, 100 iterations",
        _correlations(5000, 100),
        _parallel("normal"),
        "parallel",
        TOLERANCES["simulation"],
        target=3,
        forked_tolerance=OTHER_DRAWS,
    ),
    "wishart": Task(
        "The same from Wishart draws",
        _correlations(5000, 100),
        _parallel("wishart"),
        "parallel",
        OTHER_DRAWS,
        target=15,
        forked_tolerance=OTHER_DRAWS,
    ),
    "fuzzy": Task(
        "Fuzzy closure, p = 200",
        _correlations(1000, 200),
        parity.fuzzy_closure,
        "fuzzy",
        TOLERANCES["correlation"],
        target=1000,
        peers={"scipy": peers.closure},
    ),
    "polychoric": Task(
        "Polychoric, bfi's 25 items",
        _bfi,
        lambda x: parity.polychoric(x).rho,
        "polychoric",
        TOLERANCES["polychoric"],
        target=10,
        peers={"ordinalcorr": peers.polychoric},
        peer_tolerance=OTHER_METHOD,
        forked_tolerance=TOLERANCES["polychoric"],
    ),
    "mixed": _usual(
        "`mixed_cor`, 3,000 × 18", _graded, lambda x: parity.mixed_cor(x).rho, "mixed", "polychoric"
    ),
    "reranked": _usual(
        "Spearman, 4,000 × 40, 2% missing, pairwise",
        lambda _: factor_table(4_000, 40, missing=0.02),
        lambda x: parity.cor(x, use="pairwise", method="spearman"),
        "reranked",
        "correlation",
        {"pandas": lambda x: x.corr("spearman")},
    ),
    "cramer": _usual(
        "`cramer_v`, 200,000 rows",
        lambda _: factor_table(200_000, 11).iloc[:, [0, 10]].mul(3).round(),
        lambda x: parity.cramer_v(x["x1"], x["x11"]),
        "cramer",
    ),
    "eigen": _usual(
        "`eigen`, p = 800", _correlations(2000, 800), lambda r: parity.eigen(r).values, "eigen"
    ),
    "prcomp": _usual(
        "`prcomp`, 4,000 × 120", _middling, lambda x: parity.prcomp(x, scale=True).sdev, "prcomp"
    ),
    "princomp": _usual(
        "`princomp`, the same", _middling, lambda x: parity.princomp(x, cor=True).sdev, "princomp"
    ),
    "fa": _usual(
        "`fa`, the same, minres and oblimin",
        _middling,
        lambda x: parity.fa(x, FACTORS).communality,
        "fa",
        "optimiser",
    ),
    "kmo": _usual("`kmo`, the same", _middling, lambda x: parity.kmo(x).msa, "kmo"),
    "resampled": _usual(
        "`fa`, 1,000 × 30, 3 factors, 20 bootstrap samples",
        lambda _: factor_table(1_000, 30),
        lambda x: parity.fa(x, 3, n_iter=20, seed=1).communality,
        "resampled",
        "optimiser",
    ),
    "q_type": _usual(
        "`q_type`, 600 × 40, 3 types",
        lambda _: factor_table(600, 40),
        lambda x: parity.q_type(x, 3).communality,
        "q_type",
    ),
    "hclust": _usual(
        "`dist` and `hclust`, 4,000 × 120",
        _middling,
        lambda x: parity.hclust(parity.dist(x)).height,
        "hclust",
        peers={"scipy": lambda x: linkage(x, "complete")[:, 2]},
    ),
    "variables": _usual(
        "`hclust` of 1,500 variables, average linkage",
        _correlations(2000, 1500),
        lambda r: parity.hclust(1 - r.abs(), "average").height,
        "variables",
        peers={"scipy": peers.heights},
    ),
    "canberra": _usual(
        "`dist`, 2,000 × 40, Canberra, 2% missing",
        lambda _: factor_table(2_000, 40, missing=0.02),
        lambda x: parity.dist(x, "canberra").iloc[1:, 0],
        "canberra",
    ),
    "kmeans": _usual(
        "`kmeans`, 4,000 × 120, 10 groups",
        _middling,
        lambda x: parity.kmeans(x, FACTORS, iter_max=100, seed=1).cluster,
        "kmeans",
    ),
    "starts": _usual(
        "`kmeans`, 5,000 × 5, 4 groups, 10 starts",
        lambda _: factor_table(5_000, 5),
        lambda x: parity.kmeans(x, 4, iter_max=100, nstart=10, seed=1).cluster,
        "starts",
    ),
    "lloyd": _usual(
        "`kmeans` by Lloyd, 20,000 × 30",
        lambda _: factor_table(20_000, 30),
        lambda x: parity.kmeans(x, x.head(FACTORS), 500, algorithm="Lloyd").cluster,
        "lloyd",
        peers={"scikit-learn": peers.lloyd},
    ),
    "varimax": _usual(
        "`varimax`, 1,000 × 10",
        _loadings,
        lambda x: parity.varimax(x, as_r=True).loadings.T,
        "varimax",
    ),
    "oblimin": _usual(
        "`oblimin`, the same, 10 random starts",
        _loadings,
        lambda x: np.sort((parity.oblimin(x, randomstarts=10, seed=1).loadings ** 2).max()),
        "oblimin",
        "gradient_projection",
    ),
    "alpha": _usual(
        "`alpha`, bfi's 25 items",
        _bfi,
        lambda x: parity.alpha(x, check_keys=True).total["raw_alpha"],
        "alpha",
    ),
    "omega": _usual(
        "`omega`, the same", _bfi, lambda x: parity.omega(x, 5).omega_tot, "omega", "optimiser"
    ),
    "vss": _usual("`vss`, the same", _bfi, lambda x: parity.vss(x, 8).map, "vss"),
    "screening": Task(
        "Screening without reports, 20,000 × 200",
        _large,
        _screening,
        "screening",
        TOLERANCES["closed_form"],
        target=15,
    ),
}
