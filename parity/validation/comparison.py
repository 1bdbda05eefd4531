"""One call of one procedure in both engines, with the proof of any known deviation."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any

import pandas as pd

from parity.errors import RUnavailable
from parity.evidence.checks import (
    Answer,
    Check,
    Comparison,
    DeviationProof,
    Leeway,
    Match,
    Rule,
    worst_outcome,
)
from parity.evidence.values import note
from parity.procedures.declaration import Arguments, Procedure
from parity.rbridge.session import RSession
from parity.validation.answers import Given, ask_python, ask_r, r_arguments
from parity.validation.faults import FaultSeeder
from parity.validation.fingerprint import fingerprint, r_call
from parity.validation.matching import BUILT_IN, Basis, Criteria, leeway_for, match, rules_for
from parity.validation.old_faults import mend_old_faults


@dataclass(frozen=True)
class Case:
    """A call to make in both engines. `python` and `r` are answers that are already at hand."""

    procedure: Procedure
    arguments: Arguments
    id: str = ""
    stage: str = ""
    dataset: str = ""
    python: Given | None = None
    r: Given | None = None

    @property
    def name(self) -> str:
        return self.id or self.procedure.name


def compare_case(
    case: Case, session: RSession, criteria: Criteria = BUILT_IN, seeder: FaultSeeder | None = None
) -> Comparison:
    """Never raises for what R does: a lost R makes the case `not_checked`."""
    try:
        return _Examination(case, session, criteria, seeder).comparison()
    except RUnavailable as error:
        return unchecked(case, session.spec, str(error))


def unchecked(case: Case, reference: str, why: str) -> Comparison:
    check = Check(outcome="not_checked", remark=note("check.no_r"))
    nothing = Match(
        basis="default",
        python=Answer(),
        r=Answer(error=why),
        leeway=Leeway(),
        alignment=None,
        checks=[check],
    )
    return _comparison(case, reference, matches=[nothing])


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


class _Examination:
    def __init__(
        self, case: Case, session: RSession, criteria: Criteria, seeder: FaultSeeder | None
    ) -> None:
        self.case, self.session, self.criteria, self.seeder = case, session, criteria, seeder
        self.procedure, self.arguments = case.procedure, case.arguments
        self.rules = rules_for(self.procedure, self.arguments, criteria)
        given = case.r or ask_r(session, self.procedure, self.arguments)
        self.old = mend_old_faults(session, self.procedure, self.arguments, self.rules, given)
        self.r = self.old.answer
        self.ours = case.python or ask_python(self.procedure, self.arguments)

    def comparison(self) -> Comparison:
        refusals = [
            proof.deviation for proof in self.procedure.proofs if proof.refuses in self.ours.causes
        ]
        listed = getattr(self.ours.result, "deviations", ())
        if refusals and self.r.error is None:
            # R's number is noise, so none is compared: R's own tools must find the same cause.
            matches = [self._match("mended", self.rules, self.ours, self._mended(self.arguments))]
            proofs = [
                DeviationProof(code=code, outcome="known_deviation", size=None) for code in refusals
            ]
        elif listed:
            as_r = ask_python(self.procedure, {**self.arguments, "as_r": True})
            mended = self.r.with_mended(self._mended(self.arguments))
            rules = self._rules_once_mended([one.code for one in listed])
            if any(one.noise for one in listed):
                # Rounding decides R's own answer here, so every field is held to the mended one.
                matches = [self._match("mended", rules, self.ours, mended)]
            else:
                matches = [
                    self._match("as_r", self.rules, as_r, self.r),
                    self._match("mended", self._changed(rules, as_r), self.ours, mended),
                ]
            proofs = [self._prove(one.code, one.size, as_r) for one in listed]
        else:
            matches, proofs = [self._match("default", self.rules, self.ours, self.r)], []
        return _comparison(
            self.case,
            self.session.spec,
            matches=matches,
            deviations=[*proofs, *self.old.proofs],
            uncorrected=self.old.uncorrected,
        )

    def _mended(self, arguments: Arguments) -> Given:
        return ask_r(self.session, self.procedure, arguments, "_mended")

    def _match(self, basis: Basis, rules: Sequence[Rule], python: Given, r: Given) -> Match:
        def r_reversed() -> Given:
            arguments = {
                name: _reversed(value) if name in self.procedure.reverse else value
                for name, value in self.arguments.items()
            }
            again = ask_r(self.session, self.procedure, arguments)
            again = mend_old_faults(self.session, self.procedure, arguments, rules, again).answer
            return again.with_mended(self._mended(arguments)) if basis == "mended" else again

        leeway = leeway_for(self.procedure, self.arguments, r, self.criteria)
        repeats = self.procedure.reverse and self.criteria.repeatability
        matched = match(basis, rules, leeway, python, r, r_reversed if repeats else None)
        if self.seeder and all(check.outcome == "agrees" for check in matched.checks):
            self.seeder.offer(self.case.name, self.procedure, rules, leeway, python, r)
        return matched

    def _rules_once_mended(self, codes: Sequence[str]) -> list[Rule]:
        """Mending is a step too: a varimax that runs to convergence is an optimiser's result."""
        mending = [proof.tolerance for proof in self.procedure.proofs if proof.deviation in codes]
        return rules_for(self.procedure, self.arguments, self.criteria, mending)

    def _changed(self, rules: Sequence[Rule], as_r: Given) -> list[Rule]:
        """The fields that `as_r` does not already vouch for, and the anchor that aligns them."""

        def same(name: str) -> bool:
            ours, theirs = self.ours.outputs.get(name), as_r.outputs.get(name)
            return ours is theirs or (
                ours is not None and theirs is not None and ours.equals(theirs)
            )

        anchor = self.procedure.anchor
        return [rule for rule in rules if rule.field == anchor or not same(rule.field)]

    def _prove(self, code: str, size: float | None, as_r: Given) -> DeviationProof:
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


def _reversed(value: object) -> object:
    """A table's columns in reverse; a correlation matrix's rows as well."""
    if not isinstance(value, pd.DataFrame):
        return value
    return value.iloc[::-1, ::-1] if value.index.equals(value.columns) else value.iloc[:, ::-1]
