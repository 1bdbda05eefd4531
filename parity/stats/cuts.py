"""Cutting a tree into groups, as R's `cutree` and `rect.hclust`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, overload

import numpy as np
import pandas as pd

from parity.errors import InputError, Refusal
from parity.stats.inputs import check_count
from parity.stats.ranks import Integers

if TYPE_CHECKING:
    from parity.stats.hclust import Tree


@overload
def cutree(tree: "Tree", k: int | None = None, h: float | None = None) -> "pd.Series[int]": ...
@overload
def cutree(
    tree: "Tree", k: Sequence[int] | None = None, h: Sequence[float] | None = None
) -> pd.DataFrame: ...
def cutree(
    tree: "Tree", k: int | Sequence[int] | None = None, h: float | Sequence[float] | None = None
) -> "pd.Series[int] | pd.DataFrame":
    """Each object's group, for `k` groups or a cut at the height `h`. Several give a column each.

    Groups are numbered from 1 by their first member.
    """
    cuts = _given(tree, k, h)
    counts = [_count_at(tree, cut) if k is None else cut for cut in cuts]
    groups = [_groups(tree, _check_range(count, 1, len(tree.order))) for count in counts]
    if np.asarray(h if k is None else k).ndim == 0:
        return pd.Series(groups[0], index=tree.labels, name="group")
    return pd.DataFrame(np.transpose(groups), index=tree.labels, columns=pd.Index(cuts))


def rect_hclust(tree: "Tree", k: int | None = None, h: float | None = None) -> "pd.Series[int]":
    """Each object's box in the dendrogram, numbered from 1, left to right.

    There are at least two boxes, and fewer than objects. Unlike `cutree`, a merge at exactly the
    height `h` is cut.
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
    groups = _groups(tree, _check_range(cut, 2, len(tree.order) - 1))
    groups[tree.order - 1] = pd.factorize(groups[tree.order - 1])[0] + 1
    return pd.Series(groups, index=tree.labels, name="group")


def _given(
    tree: "Tree", k: int | Sequence[int] | None, h: float | Sequence[float] | None
) -> list[float]:
    if not hasattr(tree, "height"):
        raise InputError(f"A {type(tree).__name__} is not a tree. Give the result of hclust.")
    if (k is None) == (h is None):
        raise InputError("Give either k, a number of groups, or h, a height.")
    cuts = np.ravel(np.asarray(h if k is None else k))
    if not len(cuts) or cuts.dtype.kind not in "iuf" or np.isnan(cuts).any():
        raise InputError(f"{f'{h=}' if k is None else f'{k=}'} is not valid. Give a number.")
    return list(cuts.tolist())


def _count_at(tree: "Tree", height: float) -> int:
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


def _groups(tree: "Tree", k: int) -> Integers:
    """Hand each of the first n − k merges' number down to its leaves, the latest merge first."""
    n = len(tree.order)
    # Merges count up from the front and objects down from the back, as their own numbers index.
    owner = list(range(2 * n))
    for step, (left, right) in reversed(list(enumerate(tree.merge[: n - k].tolist(), 1))):
        owner[left] = owner[right] = owner[step]
    groups: Integers = pd.factorize(np.array(owner[: n - 1 : -1]))[0] + 1
    return groups
