"""Each variable by itself against the target: association, information value and likely leakage."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.evidence.screening_selection import Outcome
from parity.progress import tracked
from parity.screening.association.matrix import accumulate
from parity.screening.association.prediction import bins, cross_table, predictability
from parity.screening.call_log import CallLog
from parity.screening.filtering.limits import most_levels
from parity.screening.kinds.assign import KindedColumn
from parity.screening.outcome.regression import MIN_VARYING_ROWS, Regression
from parity.screening.rows.dataset import Dataset, code
from parity.screening.settings import Settings
from parity.stats.inputs import Floats, Integers
from parity.stats.numerics.ties import round_ties

LEAK_ASSOCIATION = 0.9
LEAK_AUC = 0.99
_LEAK_TOGETHER = 0.99
_BINS = 10
_CHUNK = 25


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    rows: int
    measures: pd.DataFrame
    """A row for each variable: target_association, information_value and leakage."""
    regression: Regression | None

    @property
    def leaks(self) -> list[str]:
        return list(self.measures.index[self.measures["leakage"]])

    def record(self, kept: Sequence[str], log: CallLog) -> Outcome:
        by_kept = self.regression.explained(kept) if self.regression else None
        by_all = self.regression.explained(self.measures.index) if self.regression else None
        if self.leaks:
            log.warn("outcome", "leakage", names=self.leaks, target=self.name)
        if by_kept is None:
            log.warn("outcome", "no_regression", target=self.name)
        elif round_ties(by_kept) >= _LEAK_TOGETHER:
            log.warn("outcome", "leakage_together", target=self.name, explained=by_kept)
        return Outcome(
            target=self.name, rows=self.rows, explained_by_kept=by_kept, explained_by_all=by_all
        )


def target_of_rows(
    dataset: Dataset, columns: Sequence[KindedColumn], settings: Settings, log: CallLog
) -> Target | None:
    target = next((it for it in columns if it.name == settings.columns.target), None)
    if target is None:
        return None
    log.progress.step("Relating the variables to the target")
    limit = most_levels(dataset.rows, settings.filters)
    _check(target, limit)
    usable = [
        it
        for it in columns
        if it.kind != "label" and it is not target and it.name not in settings.columns.exclude
        if not it.profile.infinite_row
        if it.kind != "nominal" or (it.profile.exact and it.profile.distinct <= limit)
    ]
    x = code(dataset.held, [*usable, target]).dropna(subset=target.name)
    y = x[target.name].to_numpy()
    if len(y) < 3 or (y == y[0]).all():
        raise InputError(f"The target {target.name!r} needs three rows with values, not all equal.")
    if dataset.sampled:
        log.sampled("outcome", "target", len(dataset.held), dataset.rows)
    nominal = {it.name for it in [*usable, target] if it.kind == "nominal"}
    classes = np.unique_inverse(y).inverse_indices if target.kind == "binary" else None
    measures, varying = {}, {}
    for name in tracked(x.columns[:-1]):
        values = x[name].to_numpy()
        counts = np.unique_counts(values[~np.isnan(values)]).counts
        if not counts.size:
            continue
        varying[name] = counts.sum() - counts.max()
        groups = bins(values, name in nominal, _BINS)
        leaks = round_ties(predictability(y, target.name in nominal, groups)) >= LEAK_ASSOCIATION
        if classes is not None and name not in nominal:
            leaks |= _separates(values, classes)
        measures[name] = np.nan if classes is None else information_value(groups, classes), leaks
    table = pd.DataFrame(list(measures.values()), list(measures), ["information_value", "leakage"])
    varied = [name for name, rows in varying.items() if rows]
    x = x[[*varied, target.name]]
    table = _with_associations(table, _associations(x, nominal))
    regression = Regression.of_rows(
        x,
        nominal,
        leaks=set(table.index[table["leakage"]]),
        too_rare={name for name in varied if varying[name] < MIN_VARYING_ROWS},
    )
    return Target(target.name, len(y), table, regression)


def target_of_matrix(matrix: pd.DataFrame, settings: Settings) -> Target | None:
    name, rows = settings.columns.target, settings.input.n_obs
    if not name:
        return None
    names = [one for one in matrix.columns if one != name and one not in settings.columns.exclude]
    unknown = pd.DataFrame({"information_value": np.nan, "leakage": False}, index=names)
    table = _with_associations(unknown, matrix[name])
    r = matrix.loc[[*names, name], [*names, name]]
    return Target(
        name, rows, table, Regression.of_matrix(r, rows, set(table.index[table["leakage"]]))
    )


def information_value(groups: Integers, classes: Integers) -> float:
    """Half a row of each class is added to a bin that lacks one of them."""
    table = cross_table(groups, classes)
    shares = (table + 0.5 * (table == 0).any(axis=1, keepdims=True)) / table.sum(axis=0)
    return float((shares[:, 1] - shares[:, 0]) @ np.log(shares[:, 1] / shares[:, 0]))


def _check(target: KindedColumn, most_classes: int) -> None:
    name, profile = target.name, target.profile
    if target.kind == "label":
        raise InputError(
            f"The target {name!r} is taken for a label. {target.reason.text} If it is the outcome, "
            "give it another kind under [columns.kinds]."
        )
    if profile.infinite_row:
        raise InputError(
            f"The target {name!r} holds an infinite value in data row {profile.infinite_row}. "
            'Mend it, or set missing = ["Inf", "-Inf"] in [input].'
        )
    if target.kind == "nominal" and (profile.distinct > most_classes or not profile.exact):
        raise InputError(
            f"The target {name!r} has over {most_classes} classes. Merge some, or change "
            "max_levels and rows_per_level in [filters]."
        )


def _associations(x: pd.DataFrame, nominal: Collection[str]) -> pd.Series:
    """With the last column. A few at a time, since the pairs among them are not wanted."""
    names, target = list(x.columns[:-1]), x.columns[-1]
    found = pd.Series(np.nan, index=names)
    for start in tracked(range(0, len(names), _CHUNK)):
        chunk = names[start : start + _CHUNK]
        part = x[[*chunk, target]]
        levels = {name: int(part[name].max()) for name in part.columns if name in nominal}
        found[chunk] = accumulate([part], part, levels).matrix[target][chunk]
    return found


def _with_associations(table: pd.DataFrame, associations: pd.Series) -> pd.DataFrame:
    own = associations.reindex(table.index)
    leakage = table["leakage"].astype(bool) | (round_ties(own.abs()) >= LEAK_ASSOCIATION)
    return table.assign(target_association=own, leakage=leakage)


def _separates(values: Floats, classes: Integers) -> bool:
    """Whether nearly every row of one class lies above nearly every row of the other."""
    present = ~np.isnan(values)
    if np.bincount(classes[present], minlength=2).min() < MIN_VARYING_ROWS:
        return False
    table = cross_table(np.unique_inverse(values[present]).inverse_indices, classes[present])
    below = table[:, 0].cumsum() - table[:, 0] / 2
    auc = table[:, 1] @ below / table.sum(axis=0).prod()
    return bool(round_ties(max(auc, 1 - auc)) >= LEAK_AUC)
