"""A column with no translation is left blank, so that the rest of its table follows new data.

The calls are still held to R's own arguments, so none can take a blank column for the real one.
"""

from contextlib import suppress
from typing import Any

import pandas as pd

from parity.evidence.values import note
from parity.migration.emit.program import Statement, tidy
from parity.migration.trace.syntax import (
    ASSIGNMENTS,
    MISFITS,
    Call,
    Expression,
    Untranslatable,
    variable_of,
)
from parity.migration.translate.blocks import setter
from parity.migration.translate.expressions import Translator
from parity.migration.translate.literals import same
from parity.migration.translate.rules.setting import assigned
from parity.migration.translate.workspace import NOT_PORTED, Workspace, shortened


def without_blanks(ours: Any, theirs: Any) -> tuple[Any, Any]:
    if not (isinstance(ours, pd.DataFrame) and isinstance(theirs, pd.DataFrame)):
        return ours, theirs
    filled = ours.notna().any().to_numpy()
    if ours.shape != theirs.shape or not filled.any():
        return ours, theirs
    return ours.loc[:, filled], theirs.loc[:, filled]


def with_blanks(top: Workspace, code: Expression) -> Statement | None:
    """The statement for an assignment to a table, if no call needs the columns that it lacks."""
    if isinstance(code, Call) and code.function in ASSIGNMENTS:
        before = set(top.blanks)
        with suppress(*MISFITS):
            node = top.step.sets[name := variable_of(code.arguments[0])]
            if node.has_data and isinstance(node.value, pd.DataFrame):
                top.blanking = node.value
                return _statement(top, code, name, node.value, before)
        top.blanks = before
    return None


def _statement(
    top: Workspace, code: Call, name: str, in_r: pd.DataFrame, before: set[str]
) -> Statement:
    program = top.program
    table, ours = Translator(top).frame(setter(*code.arguments))
    if ours.shape != in_r.shape or list(ours) != list(in_r) or not program.follows_data(table):
        raise Untranslatable
    how = program.allowances(table) | {"any_order": False}
    lacking = [one for one in in_r if not same(ours[one], in_r[one], **how)]
    arguments = (value for done in top.replayed for value in done.arguments.values())
    is_needed = any(one in getattr(value, "columns", ()) for value in arguments for one in lacking)
    if not lacking or is_needed:
        raise Untranslatable
    wrong = {str(one): top.blank(str(one)) for one in lacking if ours[one].notna().any()}
    table = assigned(table, wrong) if wrong else table
    if not same(*without_blanks(program.evaluate(table), in_r), **how):
        raise Untranslatable
    names = [str(one) for one in lacking if one not in before] or list(map(str, lacking))
    why = note("migration.left_out.blank", names=names, count=len(names))
    top.omitted[comment := NOT_PORTED + shortened(why.text)] = why
    top.bound[name] = token = program.token(name)
    trial = program.run(f"{comment}\n{token} = {tidy(table)}")
    return program.add(trial, [top.heading(top.step.text)], place=top.step.place, has_blanks=True)
