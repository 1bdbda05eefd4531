"""R's rules for the signs, order and names of factors."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.stats.deviations import Departures
from parity.stats.inputs import Floats
from parity.stats.numerics.linalg import is_singular
from parity.stats.rotation.gradient_projection import Algorithm
from parity.stats.rotation.rotate import OBLIQUE, PROMAX, Rotate, Rotation, rotate_loadings

# Nearer than this, R's choice hangs on the last bit. Ours goes by the order of the variables.
TIE = 1e-8


def signs(loadings: Floats) -> Floats:
    """Each column sums positive or, if it sums to zero, starts positive."""
    least = TIE * np.abs(loadings).max(axis=0)
    first = loadings[(np.abs(loadings) > least).argmax(axis=0), np.arange(loadings.shape[1])]
    sums = loadings.sum(axis=0)
    return np.where(np.where(np.abs(sums) > least, sums, first) < 0, -1.0, 1.0)


def signed(loadings: Floats, variables: "pd.Index[str]", prefix: str) -> pd.DataFrame:
    """Unrotated loadings, signed and numbered."""
    return pd.DataFrame(loadings * signs(loadings), variables, numbered(prefix, loadings.shape[1]))


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def has_equal_columns(loadings: pd.DataFrame) -> bool:
    """Whether a tie, or an empty column, leaves the axes or their order to rounding."""
    sizes = np.sort((loadings.to_numpy() ** 2).sum(axis=0))
    return bool((np.diff(sizes) < TIE * sizes[1:]).any()) or is_singular(sizes)


def is_undecided(loadings: pd.DataFrame) -> bool:
    """The same, or it decides a sign."""
    values = loadings.to_numpy()
    balanced = np.abs(values.sum(axis=0)) <= TIE * np.abs(values).max(axis=0)
    return has_equal_columns(loadings) or bool(balanced.any())


def descending_order(loadings: Floats, sizes: Floats) -> list[int]:
    """Largest first. Of equal columns, the one that peaks on the earlier variable comes first."""
    order = np.argsort(-sizes, kind="stable")
    ranks = np.cumsum([0, *(-np.diff(sizes[order]) > TIE * sizes[order][:-1])])
    magnitudes = np.abs(loadings[:, order])
    peaks = (magnitudes >= (1 - TIE) * magnitudes.max(axis=0)).argmax(axis=0)
    return [int(column) for column in order[np.lexsort((peaks, ranks))]]


def rotate_solution(
    unrotated: pd.DataFrame,
    method: Rotate,
    kaiser: bool,
    departures: Departures,
    steps: Algorithm,
    **options: Any,
) -> Rotation:
    """The rotation of a fitted model, whose axes are arbitrary where its eigenvalues tie."""
    options |= {"algorithm": steps, "arbitrary": has_equal_columns(unrotated)}
    return rotate_loadings(unrotated, method, kaiser, departures, **options)


def component_prefix(method: str) -> str:
    """psych calls components transformed, not rotated, after most of GPArotation's oblique ones."""
    return "TC" if method in OBLIQUE and method not in (*PROMAX, "biquartimin") else "RC"


def arranged(rotation: Rotation, prefix: str, *, with_phi: bool = False) -> Rotation:
    """Numbered as they come, then sorted and signed, so the numbers need not ascend.

    The sort is by diag(LᵀL), or `with_phi` by diag(ΦLᵀL).
    """
    loadings, phi = rotation.loadings.to_numpy(), rotation.phi
    structure = loadings @ phi.to_numpy() if with_phi and phi is not None else loadings
    order = descending_order(loadings, (loadings * structure).sum(axis=0))
    names = numbered(prefix, len(order))
    # Where rounding decides the order, the numbers would say nothing, and vary.
    if not (is_undecided(rotation.unrotated) or has_equal_columns(rotation.loadings)):
        names = [names[at] for at in order]
    rotmat = (rotation.rotmat.to_numpy() * signs(loadings))[:, order]
    return replace(rotation, rotmat=pd.DataFrame(rotmat, rotation.rotmat.index, names))


def psych_rot_mat(raw: Rotation, final: Rotation, departures: Departures) -> pd.DataFrame | None:
    if raw.method == "none" or len(raw.rotmat) == 1:
        return None
    noise = is_undecided(raw.unrotated) or is_undecided(final.loadings)
    in_r = raw.rotmat.to_numpy()
    if raw.method == "cluster" and raw.before_promax is not None and not raw.normalize:
        in_r = np.linalg.lstsq(raw.before_promax, raw.loadings)[0]  # psych forgets the varimax
    chosen = departures.choose("unsorted_rotation", final.rotmat.to_numpy(), in_r, noise=noise)
    return pd.DataFrame(chosen, final.rotmat.index, final.rotmat.columns)
