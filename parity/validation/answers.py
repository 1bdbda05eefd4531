"""Asking each engine for a procedure's fields."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from parity.compare.cells import as_table, is_numeric
from parity.errors import InputError, ParityWarning, Refusal
from parity.evidence.checks import Answer, Rule, Words
from parity.evidence.values import Table
from parity.procedures.declaration import Arguments, Procedure
from parity.procedures.refusals import causes_of
from parity.rbridge.session import Reply, RSession

# Larger fields are judged in full, but the evidence keeps only their check.
MOST_CELLS_STORED = 10_000


@dataclass(frozen=True)
class Given:
    """What one engine gave: its tables, or its error with the causes that fit it."""

    outputs: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    error: str | None = None
    causes: Sequence[str] = ()
    result: Any = None
    """The Python result, or R's list."""

    def stored(self, rules: Sequence[Rule]) -> Answer:
        kept = {rule.field: self.outputs.get(rule.field) for rule in rules if not rule.per_case}
        return Answer(
            outputs={
                name: Table.of(table) if is_numeric(table) else Words.of(table)
                for name, table in kept.items()
                if table is not None and table.size <= MOST_CELLS_STORED
            },
            warnings=list(self.warnings),
            error=self.error,
            cause=next(iter(self.causes), None),
        )


def ask_python(procedure: Procedure, arguments: Arguments) -> Given:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ParityWarning)
        try:
            result = procedure.python(**arguments)
        except InputError as error:
            result = error
    return from_python(procedure, result, [str(warning.message) for warning in caught])


def from_python(procedure: Procedure, result: Any, warned: Sequence[str] = ()) -> Given:
    """From a result that is already computed, or the error that came in its place."""
    if isinstance(result, InputError):
        causes = [result.cause] if isinstance(result, Refusal) else []
        return Given(warnings=warned, error=str(result), causes=causes)
    values = {
        one.name: one.read(result) if one.read else getattr(result, one.name)
        for one in procedure.fields
    }
    return Given(_tables(procedure, values), warned, result=result)


def ask_r(session: RSession, procedure: Procedure, arguments: Arguments, suffix: str = "") -> Given:
    name = f"parity_{procedure.name}{suffix}"
    reply = session.call(name, r_arguments(procedure, arguments), *procedure.r_scripts)
    return from_r(procedure, reply)


def from_r(procedure: Procedure, reply: Reply) -> Given:
    if reply.error is not None:
        return Given({}, reply.warnings, reply.error, causes_of(reply.error, procedure))
    values = reply.value or {}
    return Given(_tables(procedure, values), reply.warnings, result=values)


def r_arguments(procedure: Procedure, arguments: Arguments) -> dict[str, Any]:
    """Only what the caller gave, so that R's defaults are put to the test too."""
    given = procedure.to_r(arguments).items()
    return {name.replace("_", "."): value for name, value in given if value is not None}


def _tables(procedure: Procedure, values: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    return {
        one.name: as_table(values[one.name], one.per_case)
        for one in procedure.fields
        if values.get(one.name) is not None
    }
