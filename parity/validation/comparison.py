"""One call of one procedure in both engines, with the proof of any known deviation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isfinite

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
from parity.validation.fingerprint import fingerprint, r_call
from parity.validation.matching import BUILT_IN, Basis, Criteria, leeway_for, match, rules_for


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


def compare_case(case: Case, session: RSession, criteria: Criteria = BUILT_IN) -> Comparison:
    """Never raises for what R does: a lost R makes the case `not_checked`."""
    try:
        return _Examination(case, session, criteria).comparison()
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
    return _comparison(case, reference, [nothing], [])


def _comparison(
    case: Case, reference: str, matches: list[Match], deviations: list[DeviationProof]
) -> Comparison:
    outcomes = [check.outcome for one in matches for check in one.checks]
    return Comparison(
        id=case.id or case.procedure.name,
        procedure=case.procedure.name,
        call=r_call(case.procedure, case.arguments),
        stage=case.stage,
        dataset=case.dataset,
        reference=reference,
        input_sha256=fingerprint(r_arguments(case.procedure, case.arguments)),
        outcome=worst_outcome([*outcomes, *(proof.outcome for proof in deviations)]),
        matches=matches,
        deviations=deviations,
    )


class _Examination:
    def __init__(self, case: Case, session: RSession, criteria: Criteria) -> None:
        self.case, self.session, self.criteria = case, session, criteria
        self.procedure, self.arguments = case.procedure, case.arguments
        self.rules = rules_for(self.procedure, self.arguments, criteria)
        self.r = case.r or ask_r(session, self.procedure, self.arguments)
        self.ours = case.python or ask_python(self.procedure, self.arguments)

    def comparison(self) -> Comparison:
        refusals = [
            proof.deviation for proof in self.procedure.proofs if proof.refuses in self.ours.causes
        ]
        listed = getattr(self.ours.result, "deviations", ())
        if refusals and self.r.error is None:
            # R's number is noise, so none is compared: R's own tools must find the same cause.
            matches = [self._mended(self.rules)]
            proofs = [
                DeviationProof(code=code, outcome="known_deviation", size=None) for code in refusals
            ]
        elif listed:
            as_r = ask_python(self.procedure, {**self.arguments, "as_r": True})
            matches = [
                self._match("as_r", self.rules, as_r, self.r),
                self._mended(self._changed(as_r)),
            ]
            proofs = [self._prove(one.code, one.size, as_r) for one in listed]
        else:
            matches, proofs = [self._match("default", self.rules, self.ours, self.r)], []
        return _comparison(self.case, self.session.spec, matches, proofs)

    def _match(self, basis: Basis, rules: Sequence[Rule], python: Given, r: Given) -> Match:
        def r_reversed() -> Given:
            arguments = {
                name: _reversed(value) if name in self.procedure.reverse else value
                for name, value in self.arguments.items()
            }
            suffix = "_mended" if basis == "mended" else ""
            return ask_r(self.session, self.procedure, arguments, suffix)

        leeway = leeway_for(self.procedure, self.arguments, r, self.criteria)
        return match(
            basis, rules, leeway, python, r, r_reversed if self.procedure.reverse else None
        )

    def _mended(self, rules: Sequence[Rule]) -> Match:
        mended = ask_r(self.session, self.procedure, self.arguments, "_mended")
        if mended.error is None and self.r.error is None:
            untouched = {k: v for k, v in self.r.outputs.items() if k not in mended.result}
            mended = replace(
                mended,
                outputs={**untouched, **mended.outputs},
                result=self.r.result | mended.result,
            )
        return self._match("mended", rules, self.ours, mended)

    def _changed(self, as_r: Given) -> list[Rule]:
        """The fields that `as_r` does not already vouch for, and the anchor that aligns them."""

        def same(name: str) -> bool:
            ours, theirs = self.ours.outputs.get(name), as_r.outputs.get(name)
            return ours is theirs or (
                ours is not None and theirs is not None and ours.equals(theirs)
            )

        anchor = self.procedure.anchor
        return [rule for rule in self.rules if rule.field == anchor or not same(rule.field)]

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
