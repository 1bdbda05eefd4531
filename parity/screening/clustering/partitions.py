"""Stages 4 and 5 on one matrix: both clusterings, and the choice of representatives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from parity.screening.clustering.representatives import Choice, Standing, likeness, representatives
from parity.screening.sections import Clusters
from parity.screening.ties import settle
from parity.stats.cuts import cutree
from parity.stats.fuzzy import fuzzy_cluster
from parity.stats.hclust import Tree, hclust
from parity.stats.ranks import Integers


@dataclass(frozen=True, eq=False)
class Partitions:
    tree: Tree
    hierarchical: Integers
    fuzzy: Integers
    choice: Choice


def partition(
    matrix: pd.DataFrame,
    k: int,
    standing: Standing,
    rules: Clusters,
    call: Callable[..., Any] = lambda stage, function, **arguments: function(**arguments),
) -> Partitions:
    """`call` makes each library call, so that the journal can keep them."""
    distances = settle(1 - likeness(matrix.to_numpy(), rules.signed))
    d = pd.DataFrame(distances, index=matrix.index, columns=matrix.columns, copy=False)
    tree = call("clusters", hclust, d=d, method=rules.linkage)
    hierarchical = call("clusters", cutree, tree=tree, k=k).to_numpy()
    cut = {"level": rules.fuzzy_level, "signed": rules.signed}
    fuzzy = call("clusters", fuzzy_cluster, r=matrix, **cut).to_numpy()
    known = {"hierarchical": hierarchical, "fuzzy": fuzzy, "standing": standing, "rules": rules}
    choice = call("representatives", representatives, r=matrix, **known)
    return Partitions(tree, hierarchical, fuzzy, choice)
