"""One answer of Python's beside one of R's, and the rules by which they are judged."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from parity.evidence.checks import AlignmentKind, AlignmentOptions, Check, Match, Rule
from parity.evidence.values import note
from parity.validation.diff.alignment import tied_blocks
from parity.validation.diff.outputs import Diff, diff, is_resorted, movement
from parity.validation.diff.tolerances import (
    REORDERINGS_OF_A_CLOSED_FORM,
    SIGN_TIE,
    TOLERANCES,
    Tolerance,
)
from parity.validation.diff.worst_cell import as_numbers, excused
from parity.validation.engines import EngineResult
from parity.validation.specs.declaration import Arguments, Procedure, Step

Basis = Literal["default", "as_r", "mended"]


@dataclass(frozen=True)
class Criteria:
    """What is fixed before any comparison is made."""

    tolerances: Mapping[str, float]
    permitted: AlignmentKind = "signs"
    repeatability: bool = True


BUILT_IN = Criteria(dict(TOLERANCES.items()))


def rules_for(
    procedure: Procedure,
    arguments: Arguments,
    criteria: Criteria,
    further: Sequence[Tolerance] = (),
) -> list[Rule]:
    """Each field gets the loosest tolerance among the steps that produce it."""
    complete = procedure.with_defaults(arguments)
    steps = [step for step in procedure.steps if step.when(complete)]
    steps += [Step(tolerance, lambda _: True) for tolerance in further]
    rules = []
    for one in procedure.fields:
        candidates = [one.tolerance] + [
            step.tolerance
            for step in steps
            if one.tolerance != "exact" and (step.fields is None or one.name in step.fields)
        ]
        tolerance = max(candidates, key=TOLERANCES.__getitem__)
        rules.append(
            Rule(
                field=one.name,
                tolerance=tolerance,
                limit=criteria.tolerances[tolerance],
                scale=one.scale,
                inverts=one.inverts,
                follows=one.follows,
                decision=one.decision,
                per_case=one.per_case,
                stored=one.stored,
            )
        )
    return rules


def alignment_options(
    procedure: Procedure, arguments: Arguments, r: EngineResult, criteria: Criteria
) -> AlignmentOptions:
    tied = []
    eigenvalues = procedure.eigenvalues(procedure.with_defaults(arguments))
    anchor = r.outputs.get(procedure.anchor or "")
    if eigenvalues and eigenvalues in r.outputs and anchor is not None:
        factors = anchor.shape[1]
        tied = tied_blocks(r.outputs[eigenvalues].to_numpy(dtype=float).ravel()[:factors])
    permitted = criteria.permitted
    # Our own functions promise R's signs and order, wherever R has a rule that decides them.
    if permitted == "signs" and not tied and _has_fixed_signs(procedure, arguments, r):
        permitted = "none"
    return AlignmentOptions(
        anchor=procedure.anchor,
        permitted=permitted,
        tied=tied,
        condition=(r.result or {}).get("condition") or 1.0,
    )


def _has_fixed_signs(procedure: Procedure, arguments: Arguments, r: EngineResult) -> bool:
    anchor, rule = r.outputs.get(procedure.anchor or ""), procedure.sign_rule
    if callable(rule):
        rule = rule(procedure.with_defaults(arguments))
    if anchor is None or anchor.empty or rule == "none":
        return False
    loadings = as_numbers(anchor)
    near = SIGN_TIE * np.abs(loadings).max()
    if rule == "first":
        return bool((np.abs(loadings[0]) > near).all())
    sizes = as_numbers(r.outputs.get("ss_loadings", (anchor**2).sum().to_frame())).ravel()
    apart = np.diff(np.sort(sizes)) > SIGN_TIE * sizes.max()
    return bool(apart.all() and (np.abs(loadings.sum(axis=0)) > near).all())


def match(
    basis: Basis,
    rules: Sequence[Rule],
    leeway: AlignmentOptions,
    python: EngineResult,
    r: EngineResult,
    r_reordered: Iterable[EngineResult] = (),
    restored: bool = False,
) -> Match:
    """`r_reordered` is drawn on only while a difference is over what is allowed so far.

    If R has `restored` the variables' order in those, any other order of rows is a result.
    """
    alignment = None
    if python.error is not None or r.error is not None:
        check = _refusal(python, r)
        is_one_sided = (python.error is None) != (r.error is None)
        if is_one_sided and any((one.error is None) != (r.error is None) for one in r_reordered):
            check = excused(check)
        checks = [check]
    else:
        returned = [rule for rule in rules if rule.field in r.result]
        judged = _diff_within_r(returned, leeway, python, r, r_reordered, restored)
        alignment = judged.alignment
        checks = judged.checks + [
            Check(outcome="not_checked", rule=rule, remark=note("check.not_returned"))
            for rule in rules
            if rule not in returned
        ]
    return Match(
        basis=basis,
        python=python.stored(rules),
        r=r.stored(rules),
        leeway=leeway,
        alignment=alignment,
        checks=checks,
    )


def _diff_within_r(
    rules: Sequence[Rule],
    leeway: AlignmentOptions,
    python: EngineResult,
    r: EngineResult,
    r_reordered: Iterable[EngineResult],
    restored: bool,
) -> Diff:
    """The differences, with those excused by which R differs from itself."""
    judged = diff(rules, python.outputs, r.outputs, leeway)
    moved: dict[str, float] = {}
    unsorted: set[str] = set()
    reorderings, asked = iter(r_reordered), 0
    while _may_be_noise(judged, moved, asked) and (again := next(reorderings, None)):
        asked += 1
        if again.error is None:
            open_fields = {
                one.rule.field for one in judged.checks if one.rule and one.outcome != "agrees"
            }
            watched = [rule for rule in rules if rule.field in {*open_fields, leeway.anchor}]
            for name, distance in movement(watched, again.outputs, r.outputs, leeway).items():
                moved[name] = max(distance, moved.get(name, 0.0))
                tables = [one.outputs[name] for one in (again, r) if name in one.outputs]
                if restored and len(tables) == 2 and is_resorted(*tables):
                    unsorted.add(name)
            judged = diff(rules, python.outputs, r.outputs, leeway, moved, unsorted)
    return judged


def _may_be_noise(judged: Diff, moved: Mapping[str, float], asked: int) -> bool:
    def is_still(rule: Rule) -> bool:
        is_closed_form = rule.limit <= TOLERANCES["closed_form"]
        enough = asked >= REORDERINGS_OF_A_CLOSED_FORM
        return is_closed_form and enough and moved.get(rule.field, 0.0) <= rule.limit / 100

    return any(
        one.outcome == "differs" and one.rule and not is_still(one.rule) for one in judged.checks
    )


def _refusal(python: EngineResult, r: EngineResult) -> Check:
    if python.error is None:
        return Check(outcome="differs", remark=note("check.r_refused", error=str(r.error)))
    if r.error is None:
        return Check(outcome="differs", remark=note("check.python_refused", error=python.error))
    if set(python.causes) & set(r.causes):
        return Check(outcome="both_refuse", remark=note("check.both_refuse", error=r.error))
    return Check(outcome="differs", remark=note("check.causes", python=python.error, r=r.error))
