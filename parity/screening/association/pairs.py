"""Stage 3: the measures that suit each pair of kinds, for the pairs that the report lists."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import combinations_with_replacement
from typing import Any, Literal

import numpy as np
import pandas as pd

from parity.evidence.screening_selection import Kind, Measure, MeasureUse
from parity.evidence.values import note
from parity.progress import tracked
from parity.stats.correlation import association
from parity.stats.correlation.pearson import pearson
from parity.stats.correlation.ranks import spearman
from parity.stats.inputs import Integers
from parity.stats.numerics.ties import round_ties

Sort = Literal["numeric", "ordinal", "nominal", "grouped"]

SUITED: Mapping[Sort, tuple[Measure, ...]] = {
    "numeric": ("pearson", "spearman"),
    "ordinal": ("spearman", "gamma", "tau_a", "tau_b", "tau_c"),
    "nominal": ("lambda", "tau_y"),
    "grouped": ("correlation_ratio",),
}
_MEASURES: Mapping[Measure, Callable[..., Any]] = {
    "pearson": lambda x, y: pearson(x[:, None], y[:, None]).item(),
    "spearman": lambda x, y: spearman(x[:, None], y[:, None]).item(),
    "gamma": association.goodman_kruskal_gamma,
    "tau_a": association.kendall_tau_a,
    "tau_b": association.kendall_tau_b,
    "tau_c": association.stuart_tau_c,
    "lambda": partial(association.goodman_kruskal_lambda, direction="row"),
    "tau_y": partial(association.goodman_kruskal_tau, direction="row"),
    "correlation_ratio": lambda values, groups: association.correlation_ratio(groups, values),
}
_KINDS: tuple[Kind, ...] = ("continuous", "ordinal", "binary", "nominal")


def sort_of(first: Kind, second: Kind) -> Sort:
    if "nominal" in (first, second):
        return "grouped" if "continuous" in (first, second) else "nominal"
    return "numeric" if "continuous" in (first, second) else "ordinal"


def in_matrix(first: Kind, second: Kind, method: Measure, graded: bool) -> Measure:
    if "nominal" in (first, second):
        return "cramers_v" if first == second else "correlation_ratio"
    return "pearson" if method == "polychoric" and not graded else method


def measure_uses(kinds: Mapping[str, Kind], method: Measure) -> list[MeasureUse]:
    count, uses = Counter(kinds.values()), []
    for first, second in combinations_with_replacement(_KINDS, 2):
        others = (count[first] - 1) / 2 if first == second else count[second]
        sort = sort_of(first, second)
        if pairs := int(count[first] * others):
            uses.append(
                MeasureUse(
                    kinds=(first, second),
                    pairs=pairs,
                    in_matrix=in_matrix(first, second, method, sort == "ordinal"),
                    reported=[] if method == "given" else list(SUITED[sort]),
                    why=note(f"screening.why.{'given' if method == 'given' else sort}"),
                )
            )
    return uses


def listed_pairs(
    matrix: pd.DataFrame, kinds: Mapping[str, Kind], most: int
) -> list[tuple[str, str]]:
    """The `most` strongest pairs of each sort, strongest first, and equals in column order."""
    names = matrix.columns
    first, second = np.triu_indices(len(names), 1)
    weakness = -round_ties(np.abs(matrix.to_numpy()[first, second]))
    sorts = np.array([[list(SUITED).index(sort_of(a, b)) for b in _KINDS] for a in _KINDS])
    kind = np.array([_KINDS.index(kinds[name]) for name in names])
    sort = sorts[kind[first], kind[second]]

    def strongest(pairs: Integers, count: int) -> Integers:
        if len(pairs) > count:  # sorting millions of pairs is slow
            pairs = pairs[~(weakness[pairs] > np.partition(weakness[pairs], count)[count])]
        return pairs[np.lexsort((pairs, weakness[pairs]))[:count]]

    chosen = np.concatenate([strongest(np.flatnonzero(sort == one), most) for one in range(4)])
    chosen = strongest(chosen, len(chosen))
    return list(zip(names[first[chosen]], names[second[chosen]], strict=True))


def pair_measures(
    x: pd.DataFrame, kinds: Mapping[str, Kind], first: Sequence[str], second: Sequence[str]
) -> pd.DataFrame:
    """A row for each pair, with NaN under the measures that do not suit its kinds.

    Lambda and tau-y predict `first` from `second`.
    """
    rows = []
    for pair in zip(tracked(first), second, strict=True):
        sort = sort_of(kinds[pair[0]], kinds[pair[1]])
        names = pair[::-1] if sort == "grouped" and kinds[pair[0]] == "nominal" else pair
        a, b = (x[name].to_numpy() for name in names)
        both = ~np.isnan(a + b)
        a, b = a[both], b[both]
        # In a sample of the rows, a rare value may be absent.
        varied = (a != a[:1]).any() and (b != b[:1]).any()
        rows.append({name: _MEASURES[name](a, b) for name in SUITED[sort] if varied})
    labels = [f"{one} ~ {other}" for one, other in zip(first, second, strict=True)]
    return pd.DataFrame(rows, index=labels, columns=list(_MEASURES), dtype=float)
