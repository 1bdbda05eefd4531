"""McDonald's omega from a Schmid-Leiman solution, as psych's `omega`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from parity.stats.conventions import r_conventions
from parity.stats.deviations import Departures
from parity.stats.display import Block, Result
from parity.stats.factor.extraction import smc
from parity.stats.factor.fa import fa
from parity.stats.factor.sample import read_sample
from parity.stats.inputs import (
    Data,
    Floats,
    check_choice,
    check_flags,
    numeric_frame,
    square_by_name,
)
from parity.stats.pca.principal import principal
from parity.stats.reliability.alpha import marked, read_keys, standard_coefficients
from parity.stats.rotation.criteria import CRITERIA
from parity.stats.rotation.gradient_projection import Algorithm
from parity.stats.rotation.orientation import numbered
from parity.stats.rotation.rotate import rotate_loadings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Extraction = Literal["minres", "pa", "ml", "pc"]
Oblique = Literal["oblimin", "simplimax", "promax", "Promax", "cluster"]
Option = Literal["equal", "first", "second"]


@dataclass(frozen=True, eq=False)
class Schmid:
    """The Schmid-Leiman solution, and the oblique factors that it was made from.

    Attributes
    ----------
    sl : DataFrame
        The keyed items' loadings on the general factor "g" and the group factors "F1*"..., their
        communality "h2", uniqueness "u2", and the share "p2" of "h2" that is general.
    oblique, phi : DataFrame
        The pattern before keying, and the factor correlations.
    gloading : Series
        The loadings of those factors on the general one.
    """

    sl: pd.DataFrame
    oblique: pd.DataFrame
    phi: pd.DataFrame
    gloading: "pd.Series[float]"


@dataclass(frozen=True, repr=False, eq=False)
class Omega(Result):
    """How much of the variance of the items' sum is general, and how much is reliable.

    Attributes
    ----------
    omega_h, omega_tot, omega_lim : float
        The share that is due to the general factor; the share due to all the factors; and the
        first over the second, which `omega_h` would reach in an endless test.
    alpha, g6 : float
        Cronbach's alpha and Guttman's λ6 of the keyed items.
    ecv : float
        The share of the common variance that the general factor explains.
    omega_group : DataFrame
        The total, general and group omega of the whole scale, and of each factor's items.
    schmid : Schmid
        The loadings, in `schmid.sl`.
    key : Series
        1 for each item, or -1 where it was reversed.

    Examples
    --------
    >>> import parity
    >>> x = parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]]
    >>> parity.omega(x, 2).schmid.sl.columns.tolist()
    ['g', 'F1*', 'F2*', 'h2', 'u2', 'p2']
    """

    omega_h: float
    omega_tot: float
    omega_lim: float
    alpha: float
    g6: float
    ecv: float
    omega_group: pd.DataFrame
    schmid: Schmid
    key: "pd.Series[int]"

    @property
    def loadings(self) -> pd.DataFrame:
        """On the general and the group factors: the first columns of `schmid.sl`."""
        return self.schmid.sl.iloc[:, :-3]

    def plot_diagram(self, ax: "Axes | None" = None, cut: float = 0.2) -> "Axes":
        """Paths from the general and the group factors, for loadings of at least `cut`."""
        from parity.plots.diagram import path_diagram

        loadings = self._printed_loadings()
        return path_diagram(loadings.iloc[:, 1:], general=loadings["g"], cut=cut, ax=ax)

    def _printed_loadings(self) -> pd.DataFrame:
        return self.loadings.set_axis(marked(self.key))

    def _blocks(self) -> Iterable[Block]:
        names = "alpha", "g6", "omega_h", "omega_lim", "omega_tot", "ecv"
        yield pd.DataFrame({name: getattr(self, name) for name in names}, [""])
        if len(self.schmid.phi) < 3:
            yield "With fewer than three factors, the data do not determine omega_h."
        yield from ("Schmid-Leiman loadings", self.schmid.sl.set_axis(marked(self.key)))
        yield from ("Omega of the scale and its parts", self.omega_group)


@r_conventions(
    display_only=("digits", "title", "sl", "labels", "plot"), spellings={"fm": {"mle": "ml"}}
)
def omega(
    m: Data,
    nfactors: int = 3,
    fm: Extraction = "minres",
    *,
    poly: bool = False,
    key: Any = None,
    flip: bool = True,
    n_obs: int | None = None,
    rotate: Oblique = "oblimin",
    phi: Data | None = None,
    option: Option = "equal",
    covar: bool = False,
    algorithm: Algorithm = "bb",
) -> Omega:
    """Find McDonald's omega, hierarchical and total, as psych's ``omega``.

    The items are factored and rotated obliquely. One general factor is then taken out of the
    factors' correlations, and the group factors are what is left of them.

    Parameters
    ----------
    m : DataFrame or array
        The items, their correlation matrix or, with `phi`, an oblique pattern.
    nfactors : int, default 3
        The number of group factors. Fewer than three do not determine the general factor.
    fm : {"minres", "pa", "ml", "pc"}, default "minres"
        The extraction, as in `fa`; "pc" is principal components.
    poly : bool, default False
        Use polychoric correlations.
    key : list, Series or dict, optional
        1 or -1 for every item, or the names of those to reverse.
    flip : bool, default True
        Without `key`, reverse the items that load negatively on the general factor.
    n_obs : int, optional
        The number of rows behind a matrix. No omega depends on it.
    rotate : {"oblimin", "simplimax", "promax", "Promax", "cluster"}, default "oblimin"
        The oblique rotation.
    phi : DataFrame or array, optional
        The factor correlations, if `m` is a pattern.
    option : {"equal", "first", "second"}, default "equal"
        Of two factors, whether both load equally on the general one, or which of them it is.
    covar : bool, default False
        Analyse covariances, for the sum of the items as they are, not standardised.
    algorithm : {"bb", "legacy"}, default "bb"
        Rotate as GPArotation 2026 does, or as the releases before it.

    Returns
    -------
    Omega
        `omega_h`, `omega_tot`, `omega_group` and the loadings `schmid.sl`.

    References
    ----------
    McDonald, R. P. (1999). Test Theory: A Unified Treatment. Erlbaum.

    Schmid, J. and Leiman, J. M. (1957). The development of hierarchical factor solutions.
    Psychometrika, 22, 53-61.

    Examples
    --------
    >>> import parity
    >>> x = parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]]
    >>> round(parity.omega(x, nfactors=2).omega_tot, 2)
    0.87
    """
    for name, value, choices in (("fm", fm, Extraction), ("rotate", rotate, Oblique)):
        check_choice(name, value, choices)
    check_choice("option", option, Option)
    check_flags(poly=poly, flip=flip)
    if phi is None:
        sample = read_sample(m, n_obs, "pairwise", "poly" if poly else "cor", covar, 0.5)
        keys = read_keys(key, sample.table.columns)
        matrix = sample.table * np.outer(keys, keys)
        count = sample.check_factors("nfactors", nfactors)
        pattern, between = _oblique(matrix, count, fm, rotate, covar, algorithm)
    else:
        pattern = numeric_frame(m)
        between = square_by_name("phi", phi, pattern.columns).to_numpy()
        keys = read_keys(key, pattern.index)
        pattern = pattern.mul(keys, axis=0)
        matrix = (pattern @ between @ pattern.to_numpy().T).mask(np.eye(len(keys), dtype=bool), 1)

    names, items = numbered("F", len(between)), pattern.index
    gloading, loadings = _general(between, fm, option), pattern.to_numpy()
    common = (loadings @ between * loadings).sum(axis=1)
    general, group = loadings @ gloading, loadings * np.sqrt(np.maximum(1 - gloading**2, 0))
    turns = np.where(general < 0, -1, 1) if flip and key is None else np.ones(len(items), int)
    general, group = general * turns, group * turns[:, None]
    r = matrix.to_numpy() * np.outer(turns, turns)
    unique = r.diagonal() - common

    sl = pd.DataFrame(np.column_stack([general, group]), items, ["g", *(f"{f}*" for f in names)])
    omega_h, omega_tot = float(general.sum() ** 2 / r.sum()), float(1 - unique.sum() / r.sum())
    parts, grouped = _subscales(r, general, group)
    schmid = Schmid(
        sl.assign(h2=common, u2=unique, p2=general**2 / common),
        pattern.set_axis(names, axis=1),
        pd.DataFrame(between, names, names),
        pd.Series(gloading, names),
    )
    table = pd.DataFrame(
        [[omega_tot, omega_h, grouped], *parts], sl.columns, ["total", "general", "group"]
    )
    ecv = float((general**2).sum() / (sl.to_numpy() ** 2).sum())
    coefficients = omega_h, omega_tot, omega_h / omega_tot, *standard_coefficients(r, smc(r)), ecv
    return Omega(*coefficients, table, schmid, keys * turns)


def _oblique(
    matrix: pd.DataFrame,
    count: int,
    fm: Extraction,
    rotate: Oblique,
    covar: bool,
    algorithm: Algorithm,
) -> tuple[pd.DataFrame, Floats]:
    """The rotation sets out from where R's varimax stops."""
    options: dict[str, Any] = {"rotate": "varimax", "covar": covar, "as_r": True}
    if fm == "pc":
        start = principal(matrix, count, **options).loadings
    else:
        start = fa(matrix, count, fm=fm, scores="none", **options).loadings
    small = len(start) if (rotate, algorithm) == ("simplimax", "legacy") else None
    # Rounding decides whether R's rotation leaves a start with no slope. Here it always does.
    departures = Departures(as_r=rotate not in CRITERIA)
    rotated = rotate_loadings(
        start, rotate, rotate == "promax", departures, algorithm=algorithm, k=small
    )
    return rotated.loadings, np.asarray(rotated.phi)


def _general(phi: Floats, fm: Extraction, option: Option) -> Floats:
    """The factors' loadings on the general factor."""
    if len(phi) > 2:
        fit = fa(phi, 1, fm="minres" if fm == "pc" else fm, scores="none", as_r=True)
        return fit.loadings.to_numpy().ravel()
    if len(phi) == 1:
        return np.ones(1)
    between = phi[0, 1]
    equal = np.sqrt(abs(between)) * np.array([1, np.sign(between)])
    return np.array({"equal": equal, "first": [1, between], "second": [between, 1]}[option])


def _subscales(r: Floats, general: Floats, group: Floats) -> tuple[list[list[float]], float]:
    """The omegas of the items that load most on each group factor, and all groups' share."""
    home, parts, grouped = np.abs(group).argmax(axis=1), [], 0.0
    for factor in range(group.shape[1]):
        own = home == factor
        variance = r[np.ix_(own, own)].sum() if own.any() else np.nan
        shared, specific = general[own].sum() ** 2, group[own, factor].sum() ** 2
        parts.append([(shared + specific) / variance, shared / variance, specific / variance])
        grouped += specific / r.sum()
    return parts, grouped
