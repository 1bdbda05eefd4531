"""One call of one procedure in both engines, with the proof of any known deviation."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from math import inf, isfinite
from typing import Any

from parity.errors import RUnavailable
from parity.evidence.checks import (
    AlignmentOptions,
    Check,
    Comparison,
    DeviationProof,
    Match,
    Rule,
    StoredResult,
    worst_outcome,
)
from parity.evidence.values import Note, note
from parity.rbridge.session import RSession
from parity.stats.deviations import Deviation
from parity.stats.numerics.linalg import largest_difference
from parity.validation.diff.outputs import reordered
from parity.validation.diff.tolerances import CEILING, REORDERINGS, TOLERANCES
from parity.validation.engines import EngineResult, ask_python, ask_r, r_arguments
from parity.validation.faults import FaultSeeder, Planted, Site
from parity.validation.fingerprint import fingerprint, r_call
from parity.validation.matching import (
    BUILT_IN,
    Basis,
    Criteria,
    alignment_options,
    match,
    rules_for,
)
from parity.validation.old_faults import correct_old_faults, predates
from parity.validation.specs.declaration import Arguments, Procedure

# A known deviation is a better account of a difference than that R does not repeat itself.
_OPEN = frozenset({"differs", "undetermined"})


@dataclass(frozen=True)
class Case:
    """A call to make in both engines. `python` and `r` are answers that are already at hand."""

    procedure: Procedure
    arguments: Arguments
    id: str = ""
    stage: str = ""
    dataset: str = ""
    python: EngineResult | None = None
    r: EngineResult | None = None
    mistakes: Sequence[Callable[[], "tuple[str, Planted, Case] | None"]] = ()
    """Seeded faults that only the maker of this case can plant: each one's code, what it is, and
    the case of the result that holds it."""

    @property
    def name(self) -> str:
        return self.id or self.procedure.name


def compare_case(
    case: Case, session: RSession, criteria: Criteria = BUILT_IN, seeder: FaultSeeder | None = None
) -> Comparison:
    """Never raises for what R does: a lost R makes the case `not_checked`."""
    try:
        compared = CaseComparison(case, session, criteria)
        found = compared.judged()
        if seeder and all(check.outcome == "agrees" for check in found.checks):
            compared.seed(seeder, found)
        return found
    except RUnavailable as error:
        return unchecked(case, session.spec, str(error))


def unchecked(case: Case, reference: str, why: str) -> Comparison:
    return _comparison(case, reference, matches=[_unmatched(note("check.no_r"), why)])


def never_made(
    name: str, procedure: str, call: str, why: Note, sha256: str, reference: str
) -> Comparison:
    """What makes the verdict incomplete where there is not even a call to compare."""
    return Comparison(
        id=name,
        procedure=procedure,
        call=call,
        reference=reference,
        input_sha256=sha256,
        outcome="not_checked",
        matches=[_unmatched(why)],
    )


def _unmatched(why: Note, r_error: str | None = None) -> Match:
    return Match(
        basis="default",
        python=StoredResult(),
        r=StoredResult(error=r_error),
        leeway=AlignmentOptions(),
        alignment=None,
        checks=[Check(outcome="not_checked", remark=why)],
    )


def _comparison(case: Case, reference: str, **parts: Any) -> Comparison:
    unjudged = Comparison(
        id=case.name,
        procedure=case.procedure.name,
        call=r_call(case.procedure, case.arguments),
        stage=case.stage,
        dataset=case.dataset,
        reference=reference,
        input_sha256=fingerprint(r_arguments(case.procedure, case.arguments)),
        outcome="not_checked",
        **parts,
    )
    return unjudged.model_copy(update={"outcome": worst_outcome(unjudged.outcomes)})


class CaseComparison:
    """R's answers are kept, so that a seeded fault meets the same excuses at little cost."""

    def __init__(self, case: Case, session: RSession, criteria: Criteria) -> None:
        self.case, self.session, self.criteria = case, session, criteria
        self._asked: dict[object, EngineResult] = {}
        self.procedure, self.arguments = case.procedure, case.arguments
        self.rules = rules_for(self.procedure, self.arguments, criteria)
        given = case.r or ask_r(session, self.procedure, self.arguments)
        self.old = correct_old_faults(session, self.procedure, self.arguments, self.rules, given)
        self.r = self.old.answer
        self.ours = case.python or ask_python(self.procedure, self.arguments)
        self.listed: list[Deviation] = list(getattr(self.ours.result, "deviations", ()))
        if not self.procedure.proofs:
            self.listed = []  # They are those of a fit that was handed in, and proved with it.
        self.to_correct = [one.code for one in self.listed]
        self.listed += self._only_r_gave_up()

    def seed(self, seeder: FaultSeeder, found: Comparison) -> None:
        """Each fault enters as Python's answer, and is judged as any answer is."""
        for code, planted, case in filter(None, (mistake() for mistake in self.case.mistakes)):
            seeder.enter(code, planted, CaseComparison(case, self.session, self.criteria).judged())
        leeway = found.matches[-1].leeway
        site = Site(self.procedure, self.arguments, self.rules, leeway, self.ours.outputs)
        for code, planted in () if self.case.mistakes else seeder.unplanted(site):
            faulty = copy(self)
            faulty.ours = replace(self.ours, outputs={**self.ours.outputs, **planted.changes})
            seeder.enter(code, planted, faulty.judged())

    def judged(self) -> Comparison:
        found = self.comparison()
        return (not _OPEN.isdisjoint(found.outcomes) and self.in_the_old_way()) or found

    def comparison(self) -> Comparison:
        refusals = [
            proof.deviation for proof in self.procedure.proofs if proof.refuses in self.ours.causes
        ]
        if refusals and not set(self.ours.causes) & set(self.r.causes):
            # R's number is noise, so none is compared: R's own tools must find the same cause.
            matches = [self._match("mended", self.rules, self.ours, self._corrected())]
            proofs = [
                DeviationProof(code=code, outcome="known_deviation", size=None) for code in refusals
            ]
        elif self.listed:
            as_r = self._once(
                "as_r", lambda: ask_python(self.procedure, {**self.arguments, "as_r": True})
            )
            matches = self._both_matches(as_r)
            proofs = [self._prove(one.code, one.size, as_r) for one in self.listed]
        else:
            matches, proofs = [self._match("default", self.rules, self.ours, self.r)], []
        failed = [one for one in matches if any(c.outcome in _OPEN for c in one.checks)]
        if failed and self.criteria.repeatability and (explained := self._latent(failed[0])):
            matches, proofs = [explained[0]], [*proofs, explained[1]]
        return _comparison(
            self.case,
            self.session.spec,
            matches=matches,
            deviations=[*proofs, *self.old.proofs],
            uncorrected=self.old.uncorrected,
        )

    def in_the_old_way(self) -> Comparison | None:
        """The comparison if we take an older release's steps, provided that it then passes."""
        way, anchor = self.procedure.old_way, self.procedure.anchor or ""
        if not (way and predates(self.session, way.package, way.changed_in)):
            return None
        # Our answer is about to be set aside, so it must be what the function gives.
        afresh = ask_python(self.procedure, self.arguments)
        if not all(self.ours.has_same(rule.field, afresh) for rule in self.rules):
            return None
        variables = len(self.ours.outputs.get(anchor, self.r.outputs.get(anchor, ())))
        former = {**self.arguments, **way.arguments(self.arguments, variables)}
        case = replace(self.case, arguments=former, python=None)
        again = CaseComparison(case, self.session, self.criteria)
        usual, older = (one.ours.outputs.get(anchor) for one in (self, again))
        if usual is not None and older is not None and usual.shape == older.shape:
            size = largest_difference(usual.to_numpy(), older.to_numpy())
        elif "collapsed" in (*self.ours.causes, *again.ours.causes):
            size = inf if (usual is None) != (older is None) else 0
        else:
            return None
        # With no gap the steps played no part, and with a wide one they are no small matter.
        code = way.deviation if size <= CEILING else way.far(self.arguments)
        if not (size and code) or not _OPEN.isdisjoint((found := again.comparison()).outcomes):
            return None
        proof = DeviationProof(
            code=code, outcome="known_deviation", size=size if isfinite(size) else None
        )
        parts = {"matches": found.matches, "uncorrected": found.uncorrected}
        return _comparison(
            self.case, self.session.spec, deviations=[*found.deviations, proof], **parts
        )

    def _only_r_gave_up(self) -> list[Deviation]:
        """At the last iteration that is allowed, rounding decides who is still searching."""
        return [
            Deviation(proof.deviation, None, noise=True)
            for proof in self.procedure.proofs
            if self.ours.error is None and proof.overcomes in self.r.causes
            if proof.deviation not in self.to_correct
        ]

    def _latent(self, failed: Match) -> tuple[Match, DeviationProof] | None:
        proof = next((one for one in self.procedure.proofs if one.latent), None)
        if proof is None or failed.python.error or failed.r.error:
            return None
        differing = {one.rule.field for one in failed.checks if one.rule and one.outcome in _OPEN}
        if proof.fields is not None and not differing <= set(proof.fields):
            return None
        # Where R's loadings are ours to the last digits, its search explains nothing.
        apart = {one.rule.field: one.difference or 0.0 for one in failed.checks if one.rule}
        anchor = self.procedure.anchor or ""
        if anchor not in differing and apart.get(anchor, inf) <= TOLERANCES["closed_form"]:
            return None
        code = proof.deviation
        codes = [*self.to_correct, code]
        corrected = self.r.with_corrected(self._corrected(codes))
        # Our answer is already held to R's corrected one. Unless this correction moves that, it is
        # no evidence that R's own search fell short, and so none for `as_r`.
        if failed.basis == "as_r" and anchor and corrected.has_same(anchor, self._corrected()):
            return None
        leeway = alignment_options(self.procedure, self.arguments, corrected, self.criteria)
        again = match("mended", self._rules_once_corrected(codes), leeway, self.ours, corrected)
        if any(check.outcome != "agrees" for check in again.checks):
            return None
        size = apart[leeway.anchor] if leeway.anchor in apart else max(apart.values())
        return again, DeviationProof(code=code, outcome="known_deviation", size=size)

    def _both_matches(self, as_r: EngineResult) -> list[Match]:
        corrected = self.r.with_corrected(self._corrected())
        rules = self._rules_once_corrected([one.code for one in self.listed])
        only_we_gave_up = self.r.error is None and any(
            proof.overcomes in as_r.causes for proof in self.procedure.proofs
        )
        if only_we_gave_up or any(one.noise for one in self.listed):
            # Rounding decides R's own answer here, so every field is held to the mended one.
            return [self._match("mended", rules, self.ours, corrected)]
        return [
            self._match("as_r", self.rules, as_r, self.r),
            self._match("mended", self._changed(rules, as_r), self.ours, corrected),
        ]

    def _once(self, key: object, ask: Callable[[], EngineResult]) -> EngineResult:
        if key not in self._asked:
            self._asked[key] = ask()
        return self._asked[key]

    def _corrected(self, codes: Sequence[str] | None = None, order: int = 0) -> EngineResult:
        codes = list(codes or self.to_correct)
        arguments = {
            **self._in_order(order),
            **({"listed": codes} if self.procedure.corrects_listed else {}),
        }
        return self._once(
            (order, *codes), lambda: ask_r(self.session, self.procedure, arguments, "_corrected")
        )

    def _match(
        self, basis: Basis, rules: Sequence[Rule], python: EngineResult, r: EngineResult
    ) -> Match:
        leeway = alignment_options(self.procedure, self.arguments, r, self.criteria)
        restored = self.procedure.reorder is not None
        return match(basis, rules, leeway, python, r, self._r_reordered(basis), restored)

    def _in_order(self, order: int) -> Arguments:
        if order == 0:
            return self.arguments
        if self.procedure.reorder:
            return self.procedure.reorder(self.arguments, order)
        return {
            **self.arguments,
            **{
                name: reordered(self.arguments[name], order, name in self.procedure.reverse_rows)
                for name in self._variables
            },
        }

    @property
    def _variables(self) -> list[str]:
        """The arguments whose variables can be put in another order."""
        names = (*self.procedure.reverse, *self.procedure.reverse_rows)
        return [name for name in names if name in self.arguments]

    def _r_reordered(self, basis: Basis) -> Iterator[EngineResult]:
        if not (self.criteria.repeatability and (self.procedure.reorder or self._variables)):
            return

        def ask(arguments: Arguments) -> EngineResult:
            given = ask_r(self.session, self.procedure, arguments)
            return correct_old_faults(
                self.session, self.procedure, arguments, self.rules, given
            ).answer

        for order in range(1, REORDERINGS + 1):
            r = self._once(order, partial(ask, self._in_order(order)))
            yield r.with_corrected(self._corrected(order=order)) if basis == "mended" else r

    def _rules_once_corrected(self, codes: Sequence[str]) -> list[Rule]:
        """Mending is a step too: a varimax that runs to convergence is an optimiser's result."""
        correcting = [
            proof.tolerance for proof in self.procedure.proofs if proof.deviation in codes
        ]
        return rules_for(self.procedure, self.arguments, self.criteria, correcting)

    def _changed(self, rules: Sequence[Rule], as_r: EngineResult) -> list[Rule]:
        """The fields that `as_r` does not already vouch for, and the anchor that aligns them.

        Under other loadings it vouches for nothing that follows them.
        """
        anchor = self.procedure.anchor or ""
        is_turned = not self.ours.has_same(anchor, as_r)
        return [
            rule
            for rule in rules
            if rule.field == anchor
            or (is_turned and rule.follows)
            or not self.ours.has_same(rule.field, as_r)
        ]

    def _prove(self, code: str, size: float | None, as_r: EngineResult) -> DeviationProof:
        size = size if size is not None and isfinite(size) else None
        proof = next((one for one in self.procedure.proofs if one.deviation == code), None)
        if proof is None or proof.residual is None:
            return DeviationProof(code=code, outcome="not_checked", size=size)
        complete = self.procedure.with_defaults(self.arguments)
        residual = proof.residual(self.ours.result, complete)
        tolerance = self.criteria.tolerances[proof.tolerance]
        return DeviationProof(
            code=code,
            outcome="known_deviation" if residual <= tolerance else "differs",
            size=size,
            residual=residual,
            r_residual=None if as_r.error else proof.residual(as_r.result, complete),
            tolerance=tolerance,
        )
