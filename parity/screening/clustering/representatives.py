"""Stage 5: ranking the variables, and keeping those that nothing stands in for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csc_array

from parity.evidence.screening_selection import Kind
from parity.screening.association.compute_associations import Associations
from parity.screening.association.prediction import bins, predictability
from parity.screening.kinds.assign import priority
from parity.screening.sections import Clusters, Columns
from parity.stats.inputs import Floats, Integers
from parity.stats.numerics.ties import round_ties

KEPT = -1
COLLINEAR = -2
_BINS = 20

Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Priority:
    """What decides between variables before their associations do. An entry for each."""

    preference: Integers
    missing_percent: Integers
    """Rounded up, so that a complete variable is ahead of every other."""
    tier: Integers
    """The lowest is ranked first."""
    protected: Flags
    """Pinned, or kept for the target."""
    collinear: Flags

    @classmethod
    def of(cls, associations: Associations, settings: Columns) -> Self:
        names, found, encoded = associations.names, associations.measured, associations.encoded
        kinds = np.array(list(associations.kinds.values()))
        preference = np.array([priority(name, settings) for name in names])
        missing = -(100 * (np.diag(found.counts).astype(int) - found.rows) // found.rows)
        # A finer classification can give a coarser one, and a number its bands, never the reverse.
        levels = [
            encoded.held[name].nunique() if encoded and kind == "nominal" else 0
            for name, kind in associations.kinds.items()
        ]
        keys = [preference, kinds == "nominal", missing, kinds == "binary"]
        keys += [np.array([name in associations.unclean for name in names]), -np.array(levels)]
        tier = np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1].ravel()
        pinned = np.array([name in settings.pin for name in names])
        return cls(preference, missing, tier, pinned, np.zeros(len(names), dtype=bool))


@dataclass(frozen=True, eq=False)
class Choice:
    """Each array has one entry for each variable."""

    names: pd.Index
    groups: Integers
    """From 1, by first member."""
    r2_own: Floats
    r2_nearest: Floats
    ratio: Floats
    ranking: Integers
    """Positions, the best representative first."""
    stand_in: Integers
    """The position of the variable that stands in, or `KEPT`, or `COLLINEAR`."""


def likeness(matrix: Floats, signed: bool) -> Floats:
    return matrix if signed else np.abs(matrix)


def possible_stand_ins(
    r: pd.DataFrame,
    counts: pd.DataFrame,
    x: pd.DataFrame | None,
    kinds: Mapping[str, Kind],
    rules: Clusters,
) -> Flags:
    """Whether the variable of each column can stand in for that of each row."""
    level, shared = round_ties(rules.fuzzy_level), counts.to_numpy()
    nominal = np.array([kind == "nominal" for kind in kinds.values()])
    alike = likeness(r.to_numpy(), rules.signed)
    able: Flags = alike > 2 * level - 1
    np.fill_diagonal(able, False)
    pairs = rows, columns = able.nonzero()
    able[pairs] = round_ties((1 + alike[pairs]) / 2) > level
    # It must be there in the rows where it is needed, and a category gives no number.
    able[pairs] &= (2 * shared[pairs] >= shared[rows, rows]) & (nominal[rows] | ~nominal[columns])

    @cache
    def column(at: int) -> Floats:
        assert x is not None
        return x[r.columns[at]].to_numpy()

    for replaced, by in np.argwhere(able & nominal[:, None]).tolist() if nominal.any() else ():
        values, others = column(replaced), column(by)
        both = ~np.isnan(values + others)
        predicted = predictability(values[both], True, bins(others[both], nominal[by], _BINS))
        able[replaced, by] = round_ties((1 + predicted) / 2) > level
    return able


def representatives(
    r: pd.DataFrame, hierarchical: Integers, fuzzy: Integers, priority: Priority, able: Flags
) -> Choice:
    """Variables that share both clusters form a group. The whole ranking is walked in order."""
    matrix = r.to_numpy()
    groups = pd.factorize(hierarchical * (len(fuzzy) + 1) + fuzzy)[0]
    own, nearest = _mean_squares(matrix, groups)
    ratio = (1 - own) / np.maximum(1 - nearest, 1e-12)
    ranking = np.lexsort((round_ties(ratio), priority.tier, ~priority.protected))

    stand_in = np.where(priority.collinear, COLLINEAR, KEPT)
    kept = np.zeros(len(groups), dtype=bool)
    in_question = (able.any(axis=0) | able.any(axis=1)) & ~priority.collinear
    for at in ranking[in_question[ranking]]:
        ready = np.flatnonzero(kept & able[at])
        if priority.protected[at] or not ready.size:
            kept[at] = True
        else:
            stand_in[at] = ready[round_ties(np.abs(matrix[at, ready])).argmax()]
    return Choice(r.columns, groups + 1, own, nearest, ratio, ranking, stand_in)


def _mean_squares(matrix: Floats, groups: Integers) -> tuple[Floats, Floats]:
    """The mean squared association with the rest of the own group, and with the nearest other."""
    # The matrix is symmetric, so it may be read in whichever order it is stored.
    squares = np.square(matrix.T if matrix.flags.f_contiguous else matrix)
    np.fill_diagonal(squares, 0)
    sizes = np.bincount(groups)
    members = csc_array((np.ones(len(groups)), groups, np.arange(len(groups) + 1)))
    sums = np.asarray(members @ squares)
    own_cells = groups, np.arange(len(groups))
    others = sizes[groups] - 1
    own = np.where(others > 0, sums[own_cells] / np.maximum(others, 1), 1)
    sums[own_cells] = 0
    sums /= sizes[:, None]
    return own, sums.max(axis=0)
