"""Grouping cases by their scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from parity.errors import Refusal
from parity.stats.cluster.dist import distance_matrix
from parity.stats.cluster.hclust import Linkage, Tree, cutree, tree_of
from parity.stats.conventions import r_conventions
from parity.stats.display import Block, Result
from parity.stats.inputs import Data, check_choice, check_count, numeric_frame


@dataclass(frozen=True, repr=False, eq=False)
class CaseGroups(Result):
    """Cases in groups, by their scores.

    Attributes
    ----------
    groups : Series
        Numbered from 1 by first member. A case that lacks a score has no group.
    centres : DataFrame
        Groups × dimensions: the mean scores.
    tree : Tree
        Of the cases that have all their scores.
    """

    groups: "pd.Series[int]"
    centres: pd.DataFrame
    tree: Tree

    def _blocks(self) -> Iterator[Block]:
        yield f"{len(self.centres)} groups of cases, by {self.tree.method} linkage. Mean scores:"
        yield self.centres.assign(cases=self.groups.value_counts())


@r_conventions(abbreviated=("method",), spellings={"method": {"ward": "ward.D"}})
def group_cases(scores: Data, k: int, method: Linkage = "ward.D2") -> CaseGroups:
    """Group cases by their scores, as R's ``cutree(hclust(dist(scores), method), k)``.

    Parameters
    ----------
    scores : DataFrame or array
        A row for each case. Incomplete rows get no group.
    k : int
        The number of groups.
    method : str, default "ward.D2"
        The linkage, as in `hclust`.

    Returns
    -------
    CaseGroups
        `groups`, their `centres` and the `tree`.

    References
    ----------
    Murtagh, F. and Legendre, P. (2014). Ward's hierarchical agglomerative clustering method: which
    algorithms implement Ward's criterion? Journal of Classification, 31, 274-295.

    Examples
    --------
    >>> import parity
    >>> parity.group_cases([[0, 0], [0, 1], [5, 5], [6, 5]], 2).groups.tolist()
    [1, 1, 2, 2]
    """
    check_choice("method", method, Linkage)
    frame = numeric_frame(scores)
    complete = frame.notna().all(axis=1).to_numpy()
    if complete.sum() < 2:
        raise Refusal("Fewer than two cases have every score. Impute the rest.", "too_few_rows")
    rows = frame[complete]
    distances = partial(distance_matrix, rows.to_numpy())
    tree = tree_of(distances(), distances, rows.index, method, np.ones(len(rows)))
    numbers = cutree(tree, check_count("k", k, least=0)).to_numpy()
    groups = pd.Series(pd.NA, index=frame.index, dtype="Int64", name="group")
    groups.iloc[np.flatnonzero(complete)] = numbers
    return CaseGroups(groups, rows.groupby(numbers).mean(), tree)
