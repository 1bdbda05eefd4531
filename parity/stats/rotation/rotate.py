"""The one way into every rotation, for the rotation functions and the factor models alike."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from parity.errors import Refusal
from parity.stats.deviations import Departures, Deviation
from parity.stats.display import Block, Result
from parity.stats.inputs import (
    Floats,
    check_choice,
    check_flags,
    quoted,
)
from parity.stats.numerics.linalg import largest_difference
from parity.stats.numerics.random import RandomStream, Seed
from parity.stats.rotation.criteria import CRITERIA
from parity.stats.rotation.gradient_projection import (
    LEGACY_MAXIT,
    Algorithm,
    Descent,
    descend,
    random_start,
)
from parity.stats.rotation.options import checked
from parity.stats.rotation.varimax import R_EPS, clusters, towards, varimax_matrix

Usual = Literal["none", "varimax", "Varimax", "quartimax", "equamax", "promax", "Promax", "oblimin"]
Further = Literal[
    "promax_spss",
    "cluster",
    "quartimin",
    "geominT",
    "geominQ",
    "bentlerT",
    "bentlerQ",
    "cfT",
    "cfQ",
    "infomaxT",
    "infomaxQ",
    "oblimax",
    "simplimax",
    "varimin",
    "bifactor",
    "biquartimin",
]
Targeted = Literal["targetT", "targetQ", "TargetT", "TargetQ"]
Rotate = Literal[Usual, Further, Targeted]

PROMAX = ("promax", "Promax", "promax_spss", "cluster")
"""Those that fit a target made from the varimax loadings."""
OBLIQUE = (*PROMAX, *(name for name, one in CRITERIA.items() if one.oblique))
_SPSS_EPS = 1e-12
# As two factors come together, their loadings grow without bound, wherever the search is stopped.
_COLLAPSED = 100
_NO_LOADING = 1e-12
_UNMOVED, _PUSH, _LOWER = 1e-3, 0.01, 1e-3


@dataclass(frozen=True, repr=False, eq=False)
class Rotation(Result):
    """Rotated loadings, with the columns in the order and signs that the rotation left them.

    Attributes
    ----------
    loadings : DataFrame
        p × k: the pattern.
    phi : DataFrame or None
        k × k: the factor correlations, or None if the rotation is orthogonal.
    rotmat : DataFrame
        k × k: `unrotated @ rotmat` gives the loadings.
    th : DataFrame
        k × k: GPArotation's `Th`, the inverse of `rotmat`, transposed.
    unrotated : DataFrame
        The loadings that were given.
    before_promax : DataFrame or None
        The varimax loadings that promax started from.
    criterion : float or None
        The value that gradient projection brought its criterion down to.
    method, normalize, converged, deviations
        The rotation, whether the rows were normalised, whether it converged, and where it
        departs from R.

    Examples
    --------
    >>> import parity
    >>> parity.oblimin([[0.8, 0.3], [0.7, 0.3], [0.6, -0.4], [0.6, -0.5]]).phi.shape
    (2, 2)
    """

    method: Rotate
    normalize: bool
    unrotated: pd.DataFrame
    rotmat: pd.DataFrame
    before_promax: pd.DataFrame | None = None
    converged: bool = True
    deviations: tuple[Deviation, ...] = ()
    criterion: float | None = None

    @cached_property
    def loadings(self) -> pd.DataFrame:
        rotated = self.unrotated.to_numpy() @ self.rotmat.to_numpy()
        return pd.DataFrame(rotated, self.unrotated.index, self.rotmat.columns, copy=False)

    @property
    def th(self) -> pd.DataFrame:
        return pd.DataFrame(np.linalg.inv(self.rotmat).T, self.rotmat.index, self.rotmat.columns)

    @cached_property
    def phi(self) -> pd.DataFrame | None:
        if self.method not in OBLIQUE:
            return None
        inverse, names = np.linalg.inv(self.rotmat.to_numpy()), self.rotmat.columns
        return pd.DataFrame(inverse @ inverse.T, names, names, copy=False)

    def _blocks(self) -> Iterable[Block]:
        yield f"Loadings after {self.method}" + (", Kaiser-normalised" if self.normalize else "")
        yield self.loadings
        if self.phi is not None:
            yield from ("Factor correlations", self.phi)
        if not self.converged:
            yield "The rotation did not converge."
        yield from (f"Differs from R: {deviation}." for deviation in self.deviations)


def rotate_loadings(
    unrotated: pd.DataFrame,
    method: Rotate,
    normalize: bool,
    departures: Departures,
    *,
    algorithm: Algorithm = "bb",
    arbitrary: bool = False,
    **options: Any,
) -> Rotation:
    """`arbitrary`: tied eigenvalues left the unrotated axes to rounding. None is no option."""
    check_choice("algorithm", algorithm, Algorithm)
    check_flags(normalize=normalize, as_r=departures.as_r)
    options = checked(method, unrotated, options, oblique=method in OBLIQUE)
    values, factors = unrotated.to_numpy(), unrotated.columns
    matrix, before, found = np.eye(len(factors)), None, None
    if method != "none" and len(factors) > 1:
        x = _unit_rows(unrotated) if normalize else values
        if method in CRITERIA:
            found = _best_descent(x, method, algorithm, **options)
            lower = not departures.as_r and _off_the_start(x, found, method, algorithm, options)
            if lower:
                size = largest_difference(values @ lower.matrix, values)
                departures.note(Deviation("rotation_never_started", size))
                found = lower
            matrix = found.matrix
        else:
            start = _unit_rows(unrotated) if method in PROMAX else x
            eps = options.get("eps", _SPSS_EPS if method == "promax_spss" else R_EPS)
            matrix = varimax_matrix(values, start, eps, arbitrary, departures)
        if method in PROMAX:
            before = pd.DataFrame(values @ matrix, unrotated.index, factors)
            # SPSS makes its target from normalised rows, but fits it to the loadings themselves.
            shape = (start if method == "promax_spss" else x) @ matrix
            powers = shape * np.abs(shape) ** (options.get("pro_m", 4) - 1)
            target = clusters(shape) if method == "cluster" else powers
            matrix = matrix @ towards(x @ matrix, target)
    return Rotation(
        method,
        bool(normalize),
        unrotated,
        pd.DataFrame(matrix, factors, factors),
        before,
        found is None or found.converged,
        departures.found,
        found and found.value,
    )


def _off_the_start(
    x: Floats, found: Descent, method: str, algorithm: Algorithm, options: dict[str, Any]
) -> Descent | None:
    """Symmetric loadings can start on a maximum or saddle, where there is no slope to follow."""
    identity = np.eye(len(found.matrix))
    if options.get("randomstarts") or largest_difference(found.matrix, identity) > _UNMOVED:
        return None
    skew = _PUSH * (np.tri(len(identity)) - np.tri(len(identity)).T)
    pushed = {**options, "tmat": np.linalg.solve(identity - skew, identity + skew)}
    again = _best_descent(x, method, algorithm, **pushed)
    return again if again.value < found.value - _LOWER * max(abs(found.value), 1e-3) else None


def _best_descent(
    x: Floats,
    method: str,
    algorithm: Algorithm,
    eps: float = 1e-5,
    maxit: int | None = None,
    tmat: Floats | None = None,
    randomstarts: int = 0,
    seed: Seed | None = None,
    **own: Any,
) -> Descent:
    criterion, factors = CRITERIA[method], x.shape[1]
    if method in ("bifactor", "biquartimin") and factors < 3:
        raise Refusal(
            f"{method} needs a general factor and two others. Fit three or more.", "out_of_range"
        )
    if maxit is None:
        maxit = LEGACY_MAXIT if algorithm == "legacy" else criterion.maxit
    starts = [np.eye(factors) if tmat is None else tmat]
    if randomstarts:
        stream = RandomStream(seed)
        starts = [random_start(stream, factors) for _ in range(randomstarts)]
    search = partial(descend, oblique=criterion.oblique, algorithm=algorithm, eps=eps, maxit=maxit)
    with suppress(np.linalg.LinAlgError):
        ends = [search(x, partial(criterion.slope, **own), start) for start in starts]
        best = min(ends, key=lambda end: end.value)
        if np.abs(x @ best.matrix).max() < _COLLAPSED * np.abs(x).max():
            return best
    raise Refusal(
        f"The {method} rotation let two factors coincide, as it does with too many factors or "
        "loadings on very different scales. Use normalize=True, or rotate by promax.",
        "collapsed",
    )


def _unit_rows(loadings: pd.DataFrame) -> Floats:
    """Kaiser's normalisation."""
    lengths = np.linalg.norm(loadings.to_numpy(), axis=1)
    empty = lengths <= _NO_LOADING * lengths.max()
    if empty.any():
        raise Refusal(
            f"Variable {quoted(loadings.index[empty][0])} loads on nothing, so Kaiser "
            "normalisation cannot scale it. Drop it, or rotate by varimax with normalize=False.",
            "singular",
        )
    return np.asarray(loadings.to_numpy() / lengths[:, None])
