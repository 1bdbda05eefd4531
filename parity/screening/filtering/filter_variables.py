"""Stage 2 in its order: single variables, copies, totals, then extreme cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.evidence.screening_selection import ExtremeCell, FilterResult, Filters
from parity.progress import tracked
from parity.screening.call_log import CallLog
from parity.screening.filtering.dependencies import (
    EXACT,
    Moments,
    find_copies,
    find_dependencies,
    find_totals,
)
from parity.screening.filtering.extremes import extreme_cells
from parity.screening.filtering.limits import exclusions, failure, near_misses
from parity.screening.filtering.rounded_totals import find_rounded_totals
from parity.screening.kinds.assign import KindedColumn, most_wanted_first
from parity.screening.outcome.regression import Regression
from parity.screening.rows.dataset import Dataset, EncodedData
from parity.screening.sections import Columns
from parity.screening.settings import Settings

MAX_EXTREME_CELLS = 50
_OVERRULED_BY_TARGET = ("missing", "one_value", "rare_flag")


@dataclass(frozen=True, eq=False)
class Filtered:
    encoded: EncodedData | None
    passed: list[str]
    record: Filters
    unclean: set[str]
    """The variables that have an extreme cell."""
    spared: dict[str, float]
    """Those that failed a filter but tell about the target, with what each adds to R²."""


def filter_variables(
    dataset: Dataset,
    columns: Sequence[KindedColumn],
    regression: Regression | None,
    settings: Settings,
    log: CallLog,
) -> Filtered:
    section = settings.columns
    dropped = exclusions([column.name for column in columns], section)
    left_out = {section.target, *section.exclude}
    screened = {it.name: it for it in columns if it.kind != "label" and it.name not in left_out}
    for name, column in screened.items():
        if failed := failure(column, settings.filters, pinned=name in section.pin):
            dropped.append(failed)
    spared = {}
    if regression:
        doubtful = [one.variable for one in dropped if one.rule in _OVERRULED_BY_TARGET]
        spared = regression.informative(without(list(screened), dropped), doubtful, {})
        dropped = [one for one in dropped if one.variable not in spared]
    usable = [screened[name] for name in without(list(screened), dropped)]
    check_usable(usable)
    encoded = EncodedData.of(dataset, usable)
    dropped += find_copies(encoded, section)
    numeric = [column.name for column in usable if column.kind != "nominal"]
    dropped += find_totals(encoded, without(numeric, dropped), section)
    dropped += find_rounded_totals(encoded, without(numeric, dropped), section)

    passed = without(list(encoded.columns), dropped)
    extremes = _extremes(encoded, passed, settings.filters.extreme_distance)
    if extremes:
        cell = {"cell": extremes[0].variable, "row": extremes[0].row}
        log.warn("filters", "extreme_cells", count=len(extremes), **cell)
    if dataset.sampled:
        log.sampled("filters", "filters", len(dataset.held), dataset.rows)
    near = [near_misses(encoded.columns[name], settings.filters) for name in passed]
    record = Filters(
        dropped=dropped,
        near_misses=[miss for misses in near for miss in misses],
        extreme_cells=extremes[:MAX_EXTREME_CELLS],
        extreme_cell_count=len(extremes),
    )
    return Filtered(encoded, passed, record, {cell.variable for cell in extremes}, spared)


def filter_matrix(matrix: pd.DataFrame, n_obs: int, section: Columns) -> Filtered:
    dropped = exclusions(list(matrix.columns), section)
    screened = [name for name in matrix.columns if name != section.target]
    names = most_wanted_first(without(screened, dropped), section)
    block = matrix.loc[names, names]
    # Where no table of rows could give the matrix, a zero pivot proves nothing.
    if len(names) > 1 and block.notna().all(axis=None) and np.linalg.eigvalsh(block)[0] > -EXACT:
        moments = Moments(block, np.ones(len(names)), n_obs)
        dropped += [one.verdict for one in find_dependencies(moments, section.pin, lambda _: True)]
    record = Filters(dropped=dropped, near_misses=[], extreme_cells=[], extreme_cell_count=0)
    return Filtered(None, without(screened, dropped), record, set(), {})


def without(names: Sequence[str], dropped: Sequence[FilterResult]) -> list[str]:
    gone = {result.variable for result in dropped}
    return [name for name in names if name not in gone]


def check_usable(columns: Sequence[KindedColumn]) -> None:
    for column in columns:
        if row := column.profile.infinite_row:
            raise InputError(
                f"Column {column.name!r} holds an infinite value in data row {row}. Mend it, "
                'exclude the column, or set missing = ["Inf", "-Inf"] in [input].'
            )
        if column.kind == "nominal" and not column.profile.exact:
            raise InputError(
                f"Column {column.name!r} has too many levels to be compared in a table this "
                "long. Take it out of pin, or lower max_levels."
            )


def _extremes(encoded: EncodedData, names: Sequence[str], distance: float) -> list[ExtremeCell]:
    cells: list[ExtremeCell] = []
    for name in tracked(names):
        if encoded.columns[name].kind == "continuous":
            column = encoded.held[name]
            if name in encoded.dataset.tails:
                column = column.combine_first(encoded.dataset.tails[name])
            cells += extreme_cells(column, distance)
    return sorted(cells, key=lambda cell: -cell.distance)
