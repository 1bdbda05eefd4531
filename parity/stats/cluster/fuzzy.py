"""Fuzzy clustering: the max-min transitive closure of a similarity, cut at a level."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.linalg import issymmetric
from scipy.spatial.distance import squareform

from parity.errors import InputError
from parity.stats.correlation.matrices import (
    is_correlation,
    refuse_asymmetry,
    refuse_shuffled,
    refuse_undefined,
)
from parity.stats.inputs import Data, Floats, check_flags, check_number, numeric_frame
from parity.stats.numerics.ties import round_ties


def fuzzy_closure(r: Data, signed: bool = False) -> pd.DataFrame:
    """Find the fuzzy equivalence matrix: the max-min transitive closure of the similarities.

    The closure of a pair is the weakest link of the strongest chain between them. That is the
    height at which single linkage joins them, so no matrix power is taken.

    Parameters
    ----------
    r : DataFrame or array
        A correlation matrix.
    signed : bool, default False
        Take the similarity as ``(1 + r) / 2``, not ``(1 + abs(r)) / 2``.

    Returns
    -------
    DataFrame
        Variables by variables, from 0 to 1.

    References
    ----------
    Zadeh, L. A. (1971). Similarity relations and fuzzy orderings. Information Sciences, 3, 177-200.

    Examples
    --------
    >>> import parity
    >>> r = [[1, 0.8, 0.2], [0.8, 1, 0.4], [0.2, 0.4, 1]]
    >>> parity.fuzzy_closure(r).round(2)
         V1   V2   V3
    V1  1.0  0.9  0.7
    V2  0.9  1.0  0.7
    V3  0.7  0.7  1.0
    """
    tree, names = _single_linkage(r, signed)
    closure = 1 - squareform(cophenet(tree) if len(tree) else tree[:, 2])
    return pd.DataFrame(closure, index=names, columns=names, copy=False)


def fuzzy_cluster(r: Data, level: float = 0.885, signed: bool = False) -> "pd.Series[int]":
    """Group the variables whose `fuzzy_closure` is above a level.

    Parameters
    ----------
    r : DataFrame or array
        A correlation matrix.
    level : float, default 0.885
        Pairs strictly above this share a group. The default joins correlations beyond ±0.77.
    signed : bool, default False
        Take the similarity as ``(1 + r) / 2``, not ``(1 + abs(r)) / 2``.

    Returns
    -------
    Series
        Each variable's group, numbered from 1 by first member.

    References
    ----------
    Zadeh, L. A. (1971). Similarity relations and fuzzy orderings. Information Sciences, 3, 177-200.

    Examples
    --------
    >>> import parity
    >>> r = [[1, 0.8, 0.2], [0.8, 1, 0.4], [0.2, 0.4, 1]]
    >>> parity.fuzzy_cluster(r).tolist()
    [1, 1, 2]
    """
    check_number("level", level, 0, 1)
    tree, names = _single_linkage(r, signed)
    joins = tree[round_ties(1 - tree[:, 2]) > round_ties(level), :2].astype(int)
    owner = np.arange(len(names) + len(joins))
    for step in reversed(range(len(joins))):
        owner[joins[step]] = owner[len(names) + step]
    return pd.Series(pd.factorize(owner[: len(names)])[0] + 1, index=names, name="group")


def _single_linkage(r: Data, signed: bool) -> tuple[Floats, pd.Index]:
    """As scipy gives it, on one minus the similarities."""
    check_flags(signed=signed)
    frame = numeric_frame(r, copy=False)
    refuse_shuffled(frame)
    if not is_correlation(frame):
        raise InputError(
            "r is not a correlation matrix: square, within ±1, with ones on the diagonal. "
            "Give cor(x)."
        )
    refuse_asymmetry(frame)
    refuse_undefined(frame, None)
    matrix = frame.to_numpy()
    as_stored = matrix.flags.c_contiguous and issymmetric(matrix)
    pairs = squareform(matrix if as_stored else matrix.T, checks=False)
    distances = np.maximum(1 - (pairs if signed else np.abs(pairs)), 0) / 2
    return linkage(distances, "single") if len(pairs) else np.empty((0, 4)), frame.columns
