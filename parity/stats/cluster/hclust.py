"""Hierarchical clustering, as R's `hclust`: the same merges even where distances tie."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import isqrt
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
import pandas as pd
from scipy.linalg import issymmetric
from scipy.spatial.distance import squareform

from parity.errors import InputError, Refusal, warn
from parity.stats.conventions import r_conventions
from parity.stats.correlation.matrices import is_correlation, refuse_shuffled
from parity.stats.display import Block, Result
from parity.stats.inputs import (
    Data,
    Floats,
    Integers,
    as_series,
    check_choice,
    check_count,
    numeric_frame,
    quoted,
)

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
_FEW_LOOKS = 4


@dataclass(frozen=True, repr=False, eq=False)
class Tree(Result):
    """A dendrogram of n objects, numbered as R numbers it.

    Attributes
    ----------
    merge : ndarray
        n − 1 by 2. Object i is −i, and the cluster made in row i is i, both counted from 1.
    height : ndarray
        The distance at which each merge was made.
    order : ndarray
        The objects from left to right, counted from 1.
    labels : Index
        The objects' names.
    method : str
        The linkage.
    """

    merge: Integers
    height: Floats
    order: Integers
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


@r_conventions(abbreviated=("method",), spellings={"method": {"ward": "ward.D"}})
def hclust(d: Data, method: Linkage = "complete", members: Data | None = None) -> Tree:
    """Cluster objects from their distances, as R's ``hclust``, even where distances tie.

    Parameters
    ----------
    d : DataFrame or array
        Distances, such as ``1 - cor(x)`` or ``dist(x)``: a square matrix, of which the lower
        triangle is read, or that triangle as a vector in the order of R's ``dist`` and scipy's
        ``pdist``.
    method : str, default "complete"
        The linkage: "ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median" or
        "centroid".
    members : Series, dict or array, optional
        The sizes of the objects, where they are clusters already. Labelled sizes, such as
        ``value_counts()`` gives, are matched to the objects by label.

    Returns
    -------
    Tree
        `merge`, `height`, `order` and `labels`, for `cutree` and `plot`.

    References
    ----------
    Murtagh, F. and Legendre, P. (2014). Ward's hierarchical agglomerative clustering method: which
    algorithms implement Ward's criterion? Journal of Classification, 31, 274-295.

    Examples
    --------
    >>> import parity
    >>> tree = parity.hclust(parity.dist([1, 2, 10, 12, 30]))
    >>> tree.height.tolist()
    [1.0, 2.0, 11.0, 29.0]
    """
    check_choice("method", method, Linkage)
    read, labels = _read_distances(d)
    distances = read()
    if len(labels) < 2:
        raise Refusal("One object cannot be clustered. Give two or more.", "too_few_variables")
    if np.isnan(distances.min()):
        first, second = labels[np.argwhere(np.isnan(distances))[0]]
        raise Refusal(
            f"The distance between {quoted(first)} and {quoted(second)} is missing. Drop one of "
            "them.",
            "missing_values",
        )
    sizes = read_members(members, d, len(labels))
    return tree_of(distances, read, labels, method, sizes)


def tree_of(
    distances: Floats,
    again: Callable[[], Floats],
    labels: "pd.Index[Any]",
    method: Linkage,
    sizes: Floats,
) -> Tree:
    """The symmetric matrix is used up. Where ties call for a second try, it is made `again`."""

    def attempt(matrix: Floats, *, lazy: bool) -> tuple[Integers, Floats]:
        if method != "ward.D2":
            return _agglomerate(matrix, sizes.copy(), method, lazy)
        merge, squares = _agglomerate(np.square(matrix, out=matrix), sizes.copy(), "ward.D", lazy)
        return merge, np.sqrt(squares)

    try:
        merge, height = attempt(distances, lazy=True)
    except _Tied:
        merge, height = attempt(again(), lazy=False)
    return Tree(merge, height, _leaves(merge)[0], labels, method)


def read_members(members: Any, d: Data, count: int) -> Floats:
    """The objects' sizes, in the order of `d`."""
    if members is None:
        return np.ones(count)
    members = as_series(members)
    if isinstance(members, pd.Series) and len(members) == count:
        members = _by_label(members, d.columns if isinstance(d, pd.DataFrame) else None)
    sizes = numeric_frame(members).to_numpy().flatten()
    if len(sizes) != count or not (sizes > 0).all():
        raise InputError(f"members is not valid. Give {count} sizes above 0.")
    return sizes


def _by_label(members: "pd.Series[Any]", labels: "pd.Index[Any] | None") -> "pd.Series[Any]":
    """Labels count as text, as in R's tables. Objects without any take sizes that are in order."""
    own = members.index.map(str)
    if labels is not None and own.is_unique and set(own) == set(labels.map(str)):
        return members.set_axis(own).loc[labels.map(str)]
    unnamed = labels is None or labels.equals(pd.RangeIndex(len(labels)))
    ascending = (
        own.astype(int) if own.str.isdecimal().all() else members.index
    ).is_monotonic_increasing
    in_order = ascending if unnamed else members.index.equals(labels)
    if in_order or members.index.equals(pd.RangeIndex(len(members))):
        return members
    raise InputError(
        "The labels of members are not those of d. Give both the same labels, or give a list of "
        "sizes in the order of d."
    )


def _read_distances(d: Data) -> tuple[Callable[[], Floats], "pd.Index[Any]"]:
    """What makes a new symmetric matrix from the lower triangle, and the objects' labels."""
    # Cases may share a name, so the labels are kept apart from the check of the numbers.
    bare = d.to_numpy() if isinstance(d, pd.DataFrame) else d
    frame = numeric_frame(bare, copy=False)
    given = frame.to_numpy()
    n = isqrt(2 * len(given)) + 1
    if np.ndim(d) == 1 and len(given) == n * (n - 1) // 2:
        return partial(squareform, given.ravel()), pd.RangeIndex(n)
    if given.shape[0] != given.shape[1]:
        raise InputError(
            f"d has the shape {np.shape(d)}, so it is not a distance matrix. "
            "Give 1 - cor(x) to cluster columns, or dist(x) to cluster rows."
        )
    if isinstance(d, pd.DataFrame):
        refuse_shuffled(d)
    if len(given) > 1 and is_correlation(frame):
        warn(
            "d is a correlation matrix, so the least alike are joined first. Give 1 - d, or "
            "1 - abs(d).",
            stacklevel=4,
        )
    labels = d.columns if isinstance(d, pd.DataFrame) else pd.RangeIndex(len(given))
    if issymmetric(given):
        return partial(_off_diagonal, given), labels
    lower, upper = squareform(given.T, checks=False), squareform(given, checks=False)
    unlike = (lower != upper) & (upper != 0)
    if (np.abs(upper[unlike] - lower[unlike]) > 1e-8 * np.abs(lower[unlike]) + 1e-12).any():
        warn("d is not symmetric. As in R, only its lower triangle is read.", stacklevel=4)
    return partial(squareform, lower), labels


def _off_diagonal(symmetric: Floats) -> Floats:
    distances = np.array(symmetric.T if symmetric.flags.f_contiguous else symmetric, order="C")
    np.fill_diagonal(distances, 0)
    return distances


class _Tied(Exception):
    """Which of several equally near slots is the neighbour depends on a look that was put off."""


def _agglomerate(
    distances: Floats, sizes: Floats, method: str, lazy: bool
) -> tuple[Integers, Floats]:
    """Each slot remembers its nearest later slot; the first with the least distance merges.

    Which of several equal distances a slot remembers depends on when it last looked, and that is
    R's tie rule. A merged cluster keeps the earlier slot; the later one is moved to infinity.

    R looks again as soon as a slot's neighbour merges. Among correlated variables that is most
    slots at each step, so if `lazy` a slot keeps its old distance as a bound until that is least.
    """
    n, update = len(distances), _UPDATES[method]
    neighbour, nearest = np.full(n, -1), np.full(n, np.inf)
    # Added to a row as it is read, since writing down a column of the matrix is slow.
    gone, left = np.zeros(n), np.arange(n)

    # The step at which each slot last merged, and at which it lost its neighbour.
    merged, lost = [-1] * n, np.zeros(n, dtype=int)

    def look(slot: int) -> Floats:
        later: Floats = distances[slot, slot + 1 :] + gone[slot + 1 :]
        found = int(later.argmin())
        neighbour[slot], nearest[slot] = slot + 1 + found, later[found]
        return later

    for slot in range(n - 1):
        look(slot)
    names = list(range(-1, -n - 1, -1))
    merge, height = [], np.empty(n - 1)
    for step in range(n - 1):
        while neighbour[i := int(nearest.argmin())] < 0:
            later = look(i)
            # One that has not merged meanwhile was the first of its equals when R looked, too.
            changed = merged[neighbour[i]] > lost[i] and nearest[i] < np.inf
            if changed and np.count_nonzero(later == nearest[i]) > 1:
                raise _Tied
        j, height[step] = int(neighbour[i]), nearest[i]
        pair = [names[i], names[j]]
        merge.append(pair if max(pair) < 0 else sorted(pair))
        names[i], merged[i] = step + 1, step

        joined = update(distances[i], distances[j], height[step], sizes[i], sizes[j], sizes)
        gone[j] = nearest[j] = np.inf
        joined += gone
        left = left[left != j]
        distances[i], distances[:, i][left] = joined, joined[left]
        neighbour[j] = -1
        sizes[i] += sizes[j]

        # A slot that has been merged away is infinitely far, so it never comes nearer.
        nearer = (joined[:i] < nearest[:i]).nonzero()[0]
        bereft = (neighbour[:j] == i) | (neighbour[:j] == j)
        if len(nearer):
            neighbour[nearer], nearest[nearer], bereft[nearer] = i, joined[nearer], False
        slots = bereft.nonzero()[0]
        if lazy and len(slots) > _FEW_LOOKS:
            neighbour[slots], lost[slots] = -1, step
            look(i)
        else:
            for slot in slots.tolist():
                look(slot)
    return np.array(merge), height


def _leaves(merge: Integers) -> tuple[Integers, Integers]:
    """The objects from left to right, and the merge that joins each to the one before it."""
    children, waiting, leaves = merge.tolist(), [(len(merge), 0)], []
    while waiting:
        node, joined = waiting.pop()
        if node < 0:
            leaves.append((-node, joined))
        else:
            left, right = children[node - 1]
            waiting += (right, node), (left, joined)
    order, joins = np.array(leaves).T.copy()
    return order, joins


@overload
def cutree(tree: Tree, k: int | None = None, h: float | None = None) -> "pd.Series[int]": ...
@overload
def cutree(
    tree: Tree, k: Sequence[int] | None = None, h: Sequence[float] | None = None
) -> pd.DataFrame: ...
@r_conventions()
def cutree(
    tree: Tree, k: int | Sequence[int] | None = None, h: float | Sequence[float] | None = None
) -> "pd.Series[int] | pd.DataFrame":
    """Cut a tree into groups, as R's ``cutree``.

    Parameters
    ----------
    tree : Tree
        The result of `hclust`.
    k : int or sequence of int, optional
        The number of groups.
    h : float or sequence of float, optional
        The height of the cut, in place of `k`.

    Returns
    -------
    Series or DataFrame
        Each object's group, numbered from 1 by first member. Several cuts give a column each.

    References
    ----------
    Becker, R. A., Chambers, J. M. and Wilks, A. R. (1988). The New S Language. Wadsworth.

    Examples
    --------
    >>> import parity
    >>> tree = parity.hclust(parity.dist([1, 2, 10, 12, 30]))
    >>> parity.cutree(tree, k=3).tolist()
    [1, 1, 2, 2, 3]
    """
    cuts = _given(tree, k, h)
    counts = [_count_at(tree, cut) if k is None else cut for cut in cuts]
    groups = _groups(tree, [_check_range(count, 1, len(tree.order)) for count in counts])
    if np.asarray(h if k is None else k).ndim == 0:
        return pd.Series(groups[0], index=tree.labels, name="group")
    return pd.DataFrame(np.transpose(groups), index=tree.labels, columns=pd.Index(cuts))


@r_conventions(display_only=("border",))
def rect_hclust(
    tree: Tree,
    k: int | None = None,
    h: float | None = None,
    *,
    which: int | Sequence[int] | None = None,
    x: float | Sequence[float] | None = None,
) -> "pd.Series[int]":
    """Find each object's box in the dendrogram, as R's ``rect.hclust``.

    Parameters
    ----------
    tree : Tree
        The result of `hclust`.
    k : int, optional
        The number of boxes: at least two, and fewer than the objects.
    h : float, optional
        The height of the cut, in place of `k`. Unlike in `cutree`, a merge at exactly this height
        is cut.
    which : int or list of int, optional
        Give only the objects of these boxes.
    x : float or list of float, optional
        The same, by places along the dendrogram's axis, where the leaves stand at 1, 2, 3...

    Returns
    -------
    Series
        Each object's box, numbered from 1, left to right.

    References
    ----------
    Becker, R. A., Chambers, J. M. and Wilks, A. R. (1988). The New S Language. Wadsworth.

    Examples
    --------
    >>> import parity
    >>> tree = parity.hclust(parity.dist([1, 2, 10, 12, 30]))
    >>> parity.rect_hclust(tree, k=3).tolist()
    [2, 2, 3, 3, 1]
    """
    cut, *more = _given(tree, k, h)
    if more:
        raise InputError("rect_hclust makes one cut. Give one number, or use cutree.")
    if k is None:
        below = np.flatnonzero(tree.height < cut)
        if not len(below):
            raise Refusal(
                f"No merge is below h={cut}. Give a height above {tree.height.min():g}.",
                "out_of_range",
            )
        cut = max(2, len(tree.height) - below[-1])
    [groups] = _groups(tree, [_check_range(cut, 2, len(tree.order) - 1)])
    groups[tree.order - 1] = pd.factorize(groups[tree.order - 1])[0] + 1
    boxes = pd.Series(groups, index=tree.labels, name="group")
    if x is not None and which is not None:
        raise InputError("Give either which, the boxes' numbers, or x, places along the axis.")
    if x is not None:
        places = np.ceil(numeric_frame(np.ravel(x)).to_numpy().ravel()).astype(int)
        which = groups[tree.order[np.clip(places, 1, len(groups)) - 1] - 1].tolist()
    if which is not None and not np.isin(which, groups).all():
        raise Refusal(f"which={which!r} is not a box. Give 1 to {groups.max()}.", "out_of_range")
    return boxes if which is None else boxes[boxes.isin(np.ravel(which))]


def _given(
    tree: Tree, k: int | Sequence[int] | None, h: float | Sequence[float] | None
) -> list[float]:
    if not isinstance(tree, Tree):
        raise InputError(f"A {type(tree).__name__} is not a tree. Give the result of hclust.")
    if (k is None) == (h is None):
        raise InputError("Give either k, a number of groups, or h, a height.")
    cuts = np.ravel(np.asarray(h if k is None else k))
    if not len(cuts) or cuts.dtype.kind not in "iuf" or np.isnan(cuts).any():
        raise InputError(f"{f'{h=}' if k is None else f'{k=}'} is not valid. Give a number.")
    return list(cuts.tolist())


def _count_at(tree: Tree, height: float) -> int:
    if (np.diff(tree.height) < 0).any():
        raise Refusal(
            f"The heights of this {tree.method} tree do not ascend, so it cannot be cut at a "
            "height. Give k instead.",
            "not_monotone",
        )
    return 1 + int((tree.height > height).sum())


def _check_range(k: float, least: int, most: int) -> int:
    if not least <= k <= most:
        remedy = f"Give {least} to {most}." if least <= most else "Use cutree."
        raise Refusal(f"This tree cannot be cut into k={k} groups. {remedy}", "out_of_range")
    return check_count("k", k)


def _groups(tree: Tree, counts: Sequence[int]) -> list[Integers]:
    """A group is a run of leaves, which ends where one of the last k − 1 merges joins it on."""
    order, joins = _leaves(tree.merge)
    places = order.argsort()
    return [pd.factorize((joins > len(order) - k).cumsum()[places])[0] + 1 for k in counts]
