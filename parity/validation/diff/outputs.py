"""Judging two sets of outputs: one alignment for all the fields, then each field's worst cell."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.evidence.checks import Alignment, AlignmentOptions, Check, Outcome, Rule, worst_outcome
from parity.evidence.values import note
from parity.stats.rotation.functions import loadings_of
from parity.validation.diff.alignment import carry, simplest_alignment
from parity.validation.diff.worst_cell import (
    Floats,
    as_numbers,
    differences,
    distance,
    excused,
    is_numeric,
    judge,
    limits,
    mismatch,
)

Outputs = Mapping[str, pd.DataFrame]
"""Tables from `as_table`, by field. A field that an engine did not give is left out."""


@dataclass(frozen=True)
class Diff:
    alignment: Alignment | None
    checks: list[Check]

    @property
    def outcome(self) -> Outcome:
        return worst_outcome(check.outcome for check in self.checks)


def diff(
    rules: Sequence[Rule],
    ours: Outputs,
    theirs: Outputs,
    options: AlignmentOptions,
    repeatability: Mapping[str, float] | None = None,
    unsorted: Collection[str] = (),
) -> Diff:
    """One check for each rule whose field either side has.

    In the `unsorted` fields, R does not repeat the order of its own rows.
    """
    alignment = _align(rules, ours, theirs, options)
    checks = []
    for rule in rules:
        name, moved = rule.field, (repeatability or {}).get(rule.field)
        if name in ours and name in theirs:
            aligned = _follow(rule, ours[name], theirs[name], alignment)
            check = judge(rule, aligned, theirs[name], options.condition, moved)
            if name in unsorted and is_resorted(aligned, theirs[name]):
                # Only the order is excused: each row is still held to R's of the same name.
                rows = aligned.loc[theirs[name].index]
                by_name = judge(rule, rows, theirs[name], options.condition, moved)
                check = by_name if by_name.outcome == "differs" else excused(check)
            checks.append(check)
        elif name in ours or name in theirs:
            remark = note("check.only", engine="Python" if name in ours else "R")
            check = Check(outcome="differs", rule=rule, remark=remark)
            checks.append(excused(check) if moved == np.inf else check)
    return Diff(alignment, checks)


def movement(
    rules: Sequence[Rule], again: Outputs, first: Outputs, options: AlignmentOptions
) -> dict[str, float]:
    """How far each field moved when one engine was given the same variables in another order."""
    restored = {
        rule.field: _in_order_of(again[rule.field], first[rule.field], rule)
        for rule in rules
        if rule.field in again and rule.field in first
    }
    alignment = _align(rules, restored, first, options.model_copy(update={"permitted": "signs"}))
    moved = {}
    for rule in rules:
        name = rule.field
        if name in restored:
            after = _follow(rule, restored[name], first[name], alignment)
            moved[name] = min(
                distance(rule, after, first[name]), _unordered(rule, after, first[name])
            )
        elif name in first or name in again:
            moved[name] = np.inf
    return moved


def _unordered(rule: Rule, after: pd.DataFrame, before: pd.DataFrame) -> float:
    """Values without names cannot be put back in order, and must not seem to move for that."""
    unnamed = list(before.index[:1]) == ["1"] and not rule.per_case and rule.follows is None
    if not (unnamed and after.shape == before.shape and is_numeric(after) and is_numeric(before)):
        return np.inf
    sorted_after, sorted_before = (np.sort(as_numbers(one), axis=0) for one in (after, before))
    return float(differences(sorted_after, sorted_before).max(initial=0))


def _align(
    rules: Sequence[Rule], ours: Outputs, theirs: Outputs, options: AlignmentOptions
) -> Alignment | None:
    name = options.anchor
    if name is None or name not in ours or name not in theirs:
        return None
    if mismatch(ours[name], theirs[name], False):
        return None
    mine, other = as_numbers(ours[name]), as_numbers(theirs[name])
    if not (mine.size and np.isfinite(mine).all() and np.isfinite(other).all()):
        return None
    rule = next(rule for rule in rules if rule.field == name)
    allowed = limits(rule, other, options.condition)
    my_phi, other_phi = (_phi(rules, outputs, mine.shape[1]) for outputs in (ours, theirs))

    def agrees(matrix: Floats) -> bool:
        if not (differences(mine @ matrix, other) <= allowed).all():
            return False
        if np.allclose(matrix.T @ matrix, np.eye(len(matrix))):
            return True
        # Any loadings that span the same space can be regressed onto each other. Only those
        # with equal L Φ Lᵀ are the same model.
        common = differences(mine @ my_phi @ mine.T, other @ other_phi @ other.T)
        return bool(common.max() <= 2 * len(matrix) * allowed.max())

    return simplest_alignment(mine, other, agrees, options)


def _phi(rules: Sequence[Rule], outputs: Outputs, factors: int) -> Floats:
    for rule in rules:
        given = outputs.get(rule.field)
        if rule.follows == "phi" and given is not None and given.shape == (factors, factors):
            return as_numbers(given)
    return np.eye(factors)


def _follow(
    rule: Rule, ours: pd.DataFrame, theirs: pd.DataFrame, alignment: Alignment | None
) -> pd.DataFrame:
    """Our table after the alignment. Factors that moved take the names that they have there."""
    if alignment is None or alignment.freedom == "none" or rule.follows is None:
        return ours
    factor_axes = {"rows": [0], "phi": [0, 1]}.get(rule.follows, [1])
    factors = len(alignment.matrix)
    if ours.shape != theirs.shape or any(ours.shape[axis] != factors for axis in factor_axes):
        return ours
    carried = carry(ours, rule.follows, np.array(alignment.matrix))
    if 0 in factor_axes:
        carried.index = theirs.index
    if 1 in factor_axes:
        carried.columns = theirs.columns
    return carried


def _in_order_of(table: pd.DataFrame, model: pd.DataFrame, rule: Rule) -> pd.DataFrame:
    """Variables put back by name. Factors are left to the alignment."""
    if rule.follows not in ("rows", "phi") and _same_names(table.index, model.index):
        table = table.loc[model.index]
    if rule.follows is None and _same_names(table.columns, model.columns):
        table = table[model.columns]
    return table


def is_resorted(table: pd.DataFrame, model: pd.DataFrame) -> bool:
    """Whether it has the model's rows, in another order."""
    return _same_names(table.index, model.index) and not table.index.equals(model.index)


def _same_names(first: "pd.Index[str]", second: "pd.Index[str]") -> bool:
    return first.is_unique and sorted(first) == sorted(second)


def reordered(value: Any, order: int, by_row: bool = False) -> Any:
    """A table's variables in reverse, then in seeded orders; a correlation matrix's both ways."""
    if by_row:
        return reordered(pd.DataFrame(loadings_of(value)).T, order).T
    if not isinstance(value, pd.DataFrame):
        return value
    places = np.arange(value.shape[1])[::-1]
    if order > 1:
        places = np.random.default_rng(order - 1).permutation(places)
    return (
        value.iloc[places, places] if value.index.equals(value.columns) else value.iloc[:, places]
    )
