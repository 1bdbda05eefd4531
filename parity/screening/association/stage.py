"""Stage 3 in its order: the rows to use, the matrix, the pairs without overlap, and the record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.evidence.screening_selection import Association, FilterResult, Kind, Measure, Pair
from parity.evidence.values import Table
from parity.screening.association.matrix import (
    MOST_POLYCHORIC_LEVELS,
    USUAL_CORRECTION,
    Associations,
    accumulate,
    association_matrix,
)
from parity.screening.association.pairs import (
    in_matrix,
    listed_pairs,
    measure_uses,
    pair_measures,
    sort_of,
)
from parity.screening.filtering.limits import without_overlap
from parity.screening.filtering.stage import without
from parity.screening.journal import Journal
from parity.screening.rows.dataset import Coded
from parity.screening.settings import Settings

MOST_IN_HEAT_MAP = 400
_LEAST_ROWS = 3


@dataclass(frozen=True, eq=False)
class Related:
    """The variables that passed every filter, and what is known of each pair of them."""

    associations: Associations
    kinds: Mapping[str, Kind]
    method: Measure
    dropped: list[FilterResult]
    coded: Coded | None

    @property
    def names(self) -> list[str]:
        return list(self.kinds)


def relate(coded: Coded, names: Sequence[str], settings: Settings, journal: Journal) -> Related:
    method = settings.association.correlation
    kinds = {name: coded.columns[name].kind for name in names}
    if settings.association.deletion == "listwise":
        coded = coded.listwise(names)
        if len(coded.held) < _LEAST_ROWS:
            raise InputError(
                f'Listwise deletion leaves {len(coded.held)} rows. Set deletion = "pairwise", or '
                "exclude the columns with the most missing values."
            )
    x = coded.held[list(names)]
    found = journal.call("association", association_matrix, x=x, kinds=kinds, method=method)
    for said in journal.calls[-1].warnings:
        journal.warn("association", "library", said=said)
    if coded.sampled and method == "pearson":
        nominal = [name for name in names if kinds[name] == "nominal"]
        levels = {name: coded.columns[name].profile.distinct for name in nominal}
        found = accumulate(coded.batches(names), x, levels)
        journal.sampled("association", "pairs", len(x), found.rows)
    elif coded.sampled:
        journal.sampled("association", "ranks", len(x), coded.dataset.rows)
    least = max(_LEAST_ROWS, min(settings.filters.min_overlap, ceil(found.rows / 2)))
    dropped = without_overlap(found.matrix, found.counts, least, settings.columns.pin)
    passed = without(names, dropped)

    found = found.of(passed)
    _remark_on_rows(found, coded, method, journal)
    _remark_on_method(found, coded, method, journal)
    return Related(found, {name: kinds[name] for name in passed}, method, dropped, coded)


def _remark_on_rows(found: Associations, coded: Coded, method: Measure, journal: Journal) -> None:
    counts = found.pair_counts
    total = coded.dataset.rows if method == "pearson" else len(coded.dataset.held)
    if coded.required and found.rows < total:
        journal.warn("association", "listwise", used=found.rows, total=total)
    elif (counts < found.rows).any():
        journal.finding("association", "pairwise", least=counts.min(), most=counts.max())


def _remark_on_method(found: Associations, coded: Coded, method: Measure, journal: Journal) -> None:
    use = "complete.obs" if coded.required else "pairwise.complete.obs"
    plain = "pearson" if method == "polychoric" else method
    journal.in_r("association", "r <- cor", "x", use=use, method=plain)
    if any(coded.columns[name].kind == "nominal" for name in found.matrix.columns):
        journal.r_line("association", "# nominal pairs: r_scripts/screening/3_association.R")
    if found.graded:
        journal.in_r("association", "psych::polychoric", "x[graded]", **found.polychoric)
        if (correction := found.polychoric["correct"]) < USUAL_CORRECTION:
            journal.warn("association", "less_corrected", correction=correction)
    elif method == "polychoric":
        journal.warn("association", "nothing_graded", most=MOST_POLYCHORIC_LEVELS)


def relate_matrix(matrix: pd.DataFrame, n_obs: int, pinned: Sequence[str]) -> Related:
    counts = pd.DataFrame(n_obs, index=matrix.index, columns=matrix.columns)
    unknown = pd.Series(np.nan, index=matrix.columns)
    dropped = without_overlap(matrix, counts, 0, pinned)
    passed = without(list(matrix.columns), dropped)
    given = Associations(matrix, counts, unknown, unknown, n_obs).of(passed)
    return Related(given, dict.fromkeys(passed, "continuous"), "given", dropped, None)


def describe_pairs(related: Related, most: int, journal: Journal) -> list[Pair]:
    found, kinds = related.associations, related.kinds
    pairs = listed_pairs(found.matrix, kinds, most)
    measures = pd.DataFrame(index=range(len(pairs)))
    if related.coded:
        listed = {name for pair in pairs for name in pair}
        used = {name: kind for name, kind in kinds.items() if name in listed}
        first, second = map(list, zip(*pairs, strict=True))
        x = related.coded.held[list(used)]
        measures = journal.call(
            "association", pair_measures, x=x, kinds=used, first=first, second=second
        )
    return [
        Pair(
            first=one,
            second=other,
            measure=in_matrix(
                kinds[one], kinds[other], related.method, {one, other} <= set(found.graded)
            ),
            value=found.matrix[other][one],
            n=found.counts[other][one],
            by_kind=dict(row.dropna()),
        )
        for (one, other), (_, row) in zip(pairs, measures.iterrows(), strict=True)
    ]


def association_record(
    related: Related, pairs: Sequence[Pair], order: Sequence[str], settings: Settings
) -> Association:
    """`order` is the dendrogram's."""
    found, kinds = related.associations, related.kinds
    block_size = ceil(len(order) / MOST_IN_HEAT_MAP)
    return Association(
        method=related.method,
        missing=settings.association.deletion,
        uses=measure_uses(kinds, related.method),
        heat_map=Table.of(_block_means(found.matrix.loc[list(order), list(order)], block_size)),
        block_size=block_size,
        strongest=list(pairs[: settings.association.listed_pairs]),
        categorical=[
            pair
            for pair in pairs
            if sort_of(kinds[pair.first], kinds[pair.second]) in ("ordinal", "nominal")
        ],
        smallest_n=found.smallest_n,
        largest_n=found.pair_counts.max(),
    )


def _block_means(matrix: pd.DataFrame, size: int) -> pd.DataFrame:
    if size == 1:
        return matrix
    blocks, names = np.arange(len(matrix)) // size, matrix.columns[::size]
    means = matrix.groupby(blocks).mean().T.groupby(blocks).mean()
    return means.set_axis(names).set_axis(names, axis=1).round(4)
