"""Hierarchical clustering, as R's `hclust`: the same merges even where distances tie."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from math import isqrt
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import squareform

from parity.errors import InputError, ParityWarning, Refusal
from parity.stats.cuts import cutree, rect_hclust
from parity.stats.display import Block, Result
from parity.stats.inputs import Data, Floats, check_choice, numeric_frame, quoted
from parity.stats.matrices import is_correlation, refuse_shuffled
from parity.stats.ranks import Integers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Linkage = Literal[
    "ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid"
]

# Clusters of sizes u and v, c apart, are joined. Others, of sizes w, were a and b from the two.
# Ties are exact comparisons, so the order of this arithmetic is part of the method.
_Update = Callable[[Floats, Floats, float, float, float, Floats], Floats]
_UPDATES: Mapping[str, _Update] = {
    "ward.D": lambda a, b, c, u, v, w: ((u + w) * a + (v + w) * b - w * c) / (u + v + w),
    "single": lambda a, b, c, u, v, w: np.minimum(a, b),
    "complete": lambda a, b, c, u, v, w: np.maximum(a, b),
    "average": lambda a, b, c, u, v, w: (u * a + v * b) / (u + v),
    "mcquitty": lambda a, b, c, u, v, w: (a + b) / 2,
    "median": lambda a, b, c, u, v, w: ((a + b) - c / 2) / 2,
    "centroid": lambda a, b, c, u, v, w: (u * a + v * b - u * v * c / (u + v)) / (u + v),
}


@dataclass(frozen=True, repr=False, eq=False)
class Tree(Result):
    """A dendrogram of n objects, numbered as R numbers it."""

    merge: Integers
    """n − 1 by 2. Object i is −i, and the cluster made in row i is i, both counted from 1."""
    height: Floats
    """The distance at which each merge was made."""
    order: Integers
    """The objects from left to right, counted from 1."""
    labels: "pd.Index[Any]"
    method: Linkage

    def to_linkage(self) -> Floats:
        """The same tree for `scipy.cluster.hierarchy`."""
        n = len(self.order)
        children = np.where(self.merge < 0, -self.merge - 1, self.merge + n - 1)
        sizes = [1] * n
        for left, right in children.tolist():
            sizes.append(sizes[left] + sizes[right])
        return np.column_stack([children, self.height, sizes[n:]])

    def plot(self, k: int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the dendrogram, with `k` groups boxed and numbered as `rect_hclust` numbers them."""
        from parity.plots.dendrogram import dendrogram

        groups = None
        if k is not None:
            groups = rect_hclust(self, k) if 1 != k != len(self.order) else cutree(self, k)
        return dendrogram(self.merge, self.height, self.order, self.labels, groups=groups, ax=ax)

    def _blocks(self) -> Iterable[Block]:
        yield f"Cluster method: {self.method}"
        yield f"Number of objects: {len(self.order)}"


def hclust(d: Data, method: Linkage = "complete", members: ArrayLike | None = None) -> Tree:
    """Cluster objects from their distances, such as `1 - corr` or `dist(x)`.

    `d` is a square matrix, of which the lower triangle is read, or that triangle as a vector in
    the order of R's `dist` and scipy's `pdist`. `members` gives the sizes of the objects where
    they are clusters already.
    """
    check_choice("method", method, Linkage)
    distances, labels = _read_distances(d)
    if len(labels) < 2:
        raise Refusal("One object cannot be clustered. Give two or more.", "too_few_variables")
    if np.isnan(distances).any():
        first, second = labels[np.argwhere(np.isnan(distances))[0]]
        raise Refusal(
            f"The distance between {quoted(first)} and {quoted(second)} is missing. Drop one of "
            "them.",
            "missing_values",
        )
    sizes = np.ones(len(labels)) if members is None else numeric_frame(members).to_numpy().flatten()
    if len(sizes) != len(labels) or not (sizes > 0).all():
        raise InputError(f"members is not valid. Give {len(labels)} sizes above 0.")

    if method == "ward.D2":
        merge, squares = _agglomerate(np.square(distances, out=distances), sizes, "ward.D")
        height = np.sqrt(squares)
    else:
        merge, height = _agglomerate(distances, sizes, method)
    return Tree(merge, height, _leaves(merge), labels, method)


def _read_distances(d: Data) -> tuple[Floats, "pd.Index[Any]"]:
    """A new symmetric matrix from the lower triangle, and the objects' labels."""
    # Cases may share a name, so the labels are kept apart from the check of the numbers.
    frame = numeric_frame(d.to_numpy() if isinstance(d, pd.DataFrame) else d)
    given = frame.to_numpy()
    n = isqrt(2 * len(given)) + 1
    if np.ndim(d) == 1 and len(given) == n * (n - 1) // 2:
        return squareform(given.ravel()), pd.RangeIndex(n)
    if given.shape[0] != given.shape[1]:
        raise InputError(
            f"d has the shape {np.shape(d)}, so it is not a distance matrix. "
            "Give 1 - cor(x) to cluster columns, or dist(x) to cluster rows."
        )
    if isinstance(d, pd.DataFrame):
        refuse_shuffled(d)
    if len(given) > 1 and is_correlation(frame):
        warnings.warn(
            "d is a correlation matrix, so the least alike are joined first. Give 1 - d, or "
            "1 - abs(d).",
            ParityWarning,
            stacklevel=3,
        )
    lower, upper = squareform(given.T, checks=False), squareform(given, checks=False)
    unlike = (lower != upper) & (upper != 0)
    if (np.abs(upper[unlike] - lower[unlike]) > 1e-8 * np.abs(lower[unlike]) + 1e-12).any():
        warnings.warn(
            "d is not symmetric. As in R, only its lower triangle is read.",
            ParityWarning,
            stacklevel=3,
        )
    labels = d.columns if isinstance(d, pd.DataFrame) else pd.RangeIndex(len(given))
    return squareform(lower), labels


def _agglomerate(distances: Floats, sizes: Floats, method: str) -> tuple[Integers, Floats]:
    """Each slot remembers its nearest later slot; the first with the least distance merges.

    Which of several equal distances a slot remembers depends on when it last looked, and that is
    R's tie rule. A merged cluster keeps the earlier slot; the later one is moved to infinity.
    """
    n, update = len(distances), _UPDATES[method]
    neighbour, nearest = np.full(n, -1), np.full(n, np.inf)

    def look(slot: int) -> None:
        later = distances[slot, slot + 1 :]
        found = int(later.argmin())
        neighbour[slot], nearest[slot] = slot + 1 + found, later[found]

    for slot in range(n - 1):
        look(slot)
    names = list(range(-1, -n - 1, -1))
    merge, height = [], np.empty(n - 1)
    for step in range(n - 1):
        i = int(nearest.argmin())
        j, height[step] = int(neighbour[i]), nearest[i]
        pair = [names[i], names[j]]
        merge.append(pair if max(pair) < 0 else sorted(pair))
        names[i] = step + 1

        joined = update(distances[i], distances[j], height[step], sizes[i], sizes[j], sizes)
        distances[i] = distances[:, i] = joined
        distances[:, j] = nearest[j] = np.inf
        neighbour[j] = -1
        sizes[i] += sizes[j]

        # A slot that has been merged away is infinitely far, so it never comes nearer.
        nearer = (joined[:i] < nearest[:i]).nonzero()[0]
        neighbour[nearer], nearest[nearer] = i, joined[nearer]
        for slot in ((neighbour == i) | (neighbour == j)).nonzero()[0].tolist():
            look(slot)
    return np.array(merge), height


def _leaves(merge: Integers) -> Integers:
    children, waiting, order = merge.tolist(), [len(merge)], []
    while waiting:
        node = waiting.pop()
        if node < 0:
            order.append(-node)
        else:
            waiting += reversed(children[node - 1])
    return np.array(order)
