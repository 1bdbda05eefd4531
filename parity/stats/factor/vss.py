"""Very Simple Structure and Velicer's MAP, two guides to the number of factors, as psych's."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import log, sqrt
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from scipy.linalg.blas import dger

from parity.errors import InputError
from parity.stats.conventions import r_conventions
from parity.stats.correlation.cor import Use
from parity.stats.correlation.matrices import is_correlation
from parity.stats.deviations import Departures, Deviation
from parity.stats.display import Block, Result
from parity.stats.factor.fa import Fa, fa
from parity.stats.factor.model import FactorModel, counted
from parity.stats.factor.sample import read_sample
from parity.stats.inputs import Data, Floats, check_choice, check_count, check_flags
from parity.stats.numerics.linalg import eigen
from parity.stats.pca.principal import principal
from parity.stats.rotation.rotate import rotate_loadings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Extraction = Literal["minres", "pa", "ml", "pc"]
Cor = Literal["cor", "poly", "tet"]
Rotate = Literal["none", "varimax", "promax", "oblimin"]

_ASSUMED_ROWS = 1000
# A variable that has less variance left than this has no partial correlations.
_USED_UP = 1e-10


@dataclass(frozen=True, repr=False, eq=False)
class Vss(Result):
    """Figures for 1 to n factors, each indexed by the number of factors.

    Attributes
    ----------
    map : Series
        Velicer's mean squared partial correlation. Its minimum marks the number to keep.
    cfit_1, cfit_2 : Series
        The fit if each variable keeps only its largest loading, or its largest two. The maximum
        marks the number to keep.
    vss_stats : DataFrame
        Each model's "dof", "chisq", "prob", "fit", "rmsea", "bic", "sabic", "srmr" and so on, and
        "cfit_c" and "cresidual_c" for each complexity c.
    fits : tuple
        The models themselves.
    deviations : tuple of Deviation
        Where any of the models departs from R's.

    Examples
    --------
    >>> import parity
    >>> x = parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]]
    >>> parity.vss(x, n=3).cfit_1.round(2).tolist()
    [0.51, 0.91, 0.91]
    """

    map: "pd.Series[float]"
    vss_stats: pd.DataFrame
    fits: tuple[FactorModel, ...]
    deviations: tuple[Deviation, ...]

    @property
    def cfit_1(self) -> "pd.Series[float]":
        return self.vss_stats["cfit_1"]

    @property
    def cfit_2(self) -> "pd.Series[float]":
        return self.vss_stats.get("cfit_2", 0 * self.cfit_1)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The fit against the number of factors, with a line for each complexity up to four."""
        from parity.plots.scree import fit_curves

        fits = self.vss_stats.filter(like="cfit_").iloc[:, :4]
        defined = fits.where(np.tri(*fits.shape, dtype=bool))
        return fit_curves(defined.rename(columns=lambda name: f"Complexity {name[5:]}"), ax=ax)

    def _blocks(self) -> Iterable[Block]:
        table = self.vss_stats.assign(map=self.map)
        names = {"cfit_1": "VSS of complexity 1", "cfit_2": "VSS of complexity 2"}
        for name, said in (names | {"map": "Velicer's MAP", "bic": "BIC"}).items():
            if name in table and (column := table[name]).notna().any():
                best: Any = column.idxmax() if name in names else column.idxmin()
                yield f"{said} is best, at {column[best]:.3f}, where the factors number {best}."
        yield table.filter([*names, "map", "dof", "chisq", "prob", "rmsea", "bic", "sabic", "srmr"])


@r_conventions(
    abbreviated=("use",), display_only=("plot", "title"), spellings={"fm": {"mle": "ml"}}
)
def vss(
    x: Data,
    n: int = 8,
    rotate: Rotate = "varimax",
    diagonal: bool = False,
    fm: Extraction = "minres",
    n_obs: int | None = None,
    *,
    use: Use = "pairwise",
    cor: Cor = "cor",
    as_r: bool = False,
) -> Vss:
    """Compare models of 1 to `n` factors by Very Simple Structure and MAP, as psych's ``vss``.

    Parameters
    ----------
    x : DataFrame or array
        Raw data, or a correlation matrix.
    n : int, default 8
        The most factors to try. No more are tried than there are variables.
    rotate : {"varimax", "none", "promax", "oblimin"}, default "varimax"
        The rotation.
    diagonal : bool, default False
        Leave the diagonal out of the fit. (R's help says the opposite of what R does.)
    fm : {"minres", "pa", "ml", "pc"}, default "minres"
        The extraction, as in `fa`; "pc" is principal components.
    n_obs : int, optional
        The number of rows behind a matrix. Without it the tests take 1,000, as R's do.
    use : str, default "pairwise"
        How missing values are left out, as in `cor`.
    cor : {"cor", "poly", "tet"}, default "cor"
        Pearson's, polychoric or tetrachoric correlations. For others, give their matrix.
    as_r : bool, default False
        Give R's number even where it fails its own definition. See `deviations` in the result.

    Returns
    -------
    Vss
        `map`, `cfit_1`, `cfit_2` and `vss_stats`.

    References
    ----------
    Revelle, W. and Rocklin, T. (1979). Very simple structure. Multivariate Behavioral Research,
    14, 403-414.

    Velicer, W. F. (1976). Determining the number of components from the matrix of partial
    correlations. Psychometrika, 41, 321-327.

    Examples
    --------
    >>> import parity
    >>> x = parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]]
    >>> int(parity.vss(x, n=3).map.idxmin())
    2
    """
    check_choice("rotate", rotate, Rotate)
    check_choice("fm", fm, Extraction)
    check_choice("cor", cor, Cor)
    check_flags(diagonal=diagonal)
    sample = read_sample(x, n_obs, use, cor, False, 0.5, departures=Departures(as_r))
    if sample.given is not None and not is_correlation(sample.given):
        raise InputError("vss takes correlations, not covariances. Give parity.cov2cor(x).")
    most = sample.check_factors("n", min(check_count("n", n), len(sample.table)))
    options: dict[str, Any] = {"n_obs": sample.n_obs or _ASSUMED_ROWS, "as_r": as_r}
    options |= {"rotate": rotate}
    fits = tuple(
        _components(sample.table, count, **options)
        if fm == "pc"
        else fa(sample.table, count, fm=fm, scores="none", **options)
        for count in range(1, most + 1)
    )
    departures = Departures(as_r)
    rows = [_statistics(fit, most, diagonal, departures) for fit in fits]
    deviations: dict[str, Deviation] = {}
    for one in sorted((one for fit in fits for one in fit.deviations), key=lambda one: one.noise):
        # The other minor ones change results of the fits that are not used here.
        if not one.minor or (one.code == "half_misfit" and fm != "pc"):
            deviations[one.code] = one
    partials = counted(minimum_average_partial(sample.matrix, most))
    table = pd.DataFrame(rows, partials.index, dtype=float)
    return Vss(partials, table, fits, (*departures.found, *deviations.values()))


def minimum_average_partial(r: Floats, most: int) -> Floats:
    """The mean squared correlation that is left once 1 to `most` components are partialled out."""
    values, vectors = eigen(r)
    left, size, means = r.copy("F"), len(r), np.full(most, np.nan)
    squares = np.empty_like(left)
    for count in range(min(most, size - 1)):
        left = dger(-values[count], vectors[:, count], vectors[:, count], a=left, overwrite_a=True)
        variances = left.diagonal()
        if (variances > _USED_UP * r.diagonal()).all():
            means[count] = (1 / variances) @ np.square(left, out=squares) @ (1 / variances) - size
    return np.asarray(means / (size * (size - 1)))


def _components(r: pd.DataFrame, count: int, rotate: Rotate, **options: Any) -> FactorModel:
    """psych rotates components by varimax first, and goes on from there."""
    fit = principal(r, count, **options)
    onward = rotate_loadings(fit.loadings, rotate, rotate == "varimax", Departures(as_r=True))
    return replace(fit, loadings=onward.loadings, phi=onward.phi)


def _statistics(
    fit: FactorModel, most: int, diagonal: bool, departures: Departures
) -> dict[str, float | None]:
    loadings, r = fit.loadings.to_numpy(), fit.correlation.to_numpy()
    ranks = (-np.abs(loadings)).argsort(axis=1, kind="stable").argsort(axis=1)

    def squares(matrix: Floats) -> float:
        return float((matrix**2).sum() - diagonal * (matrix.diagonal() ** 2).sum())

    simple = [loadings * (ranks < complexity) for complexity in range(1, loadings.shape[1] + 1)]
    left = np.array([squares(r - kept @ kept.T) for kept in simple])
    if fit.phi is not None:
        right = np.array([squares(r - kept @ np.asarray(fit.phi) @ kept.T) for kept in simple])
        left = departures.choose("vss_without_phi", right, left) if isinstance(fit, Fa) else right
    fits = 1 - left / squares(r)
    found = _tests(fit) if isinstance(fit, Fa) else {}
    found |= {"sqresid": left[-1], "fit": fits[-1]}
    for name, figures in (("cfit", fits), ("cresidual", left)):
        found |= {f"{name}_{at}": one for at, one in enumerate([*figures, *[0] * most][:most], 1)}
    return found


def _tests(fit: Fa) -> dict[str, float | None]:
    dof, n, pairs = fit.dof, fit.n_obs or 0, len(fit.loadings) * (len(fit.loadings) - 1) / 2
    tested = fit.bic is not None and fit.statistic is not None
    return {
        "dof": dof,
        "chisq": fit.statistic,
        "prob": fit.pval,
        "rmsea": fit.rmsea,
        "bic": fit.bic,
        "sabic": (fit.statistic or 0) - dof * log((n + 2) / 24) if tested else None,
        "complex": fit.complexity.mean(),
        "echisq": fit.chi,
        "srmr": fit.rms,
        "ecrms": fit.rms * sqrt(pairs / dof) if dof > 0 else None,
        "ebic": (fit.chi or 0) - dof * log(n) if dof > 0 else None,
    }
