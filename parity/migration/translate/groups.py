"""Which columns dplyr has grouped a table by. The port's tables do not carry that themselves."""

from dataclasses import replace
from functools import partial

from parity.migration.trace.syntax import NULL, Call, Constant, Expression, Symbol
from parity.migration.translate.expressions import RULES, Rule, Translator
from parity.migration.translate.literals import literal

ROWWISE = "(row)"
_UNGROUPING = (
    *("ungroup", "as.data.frame", "data.frame", "as_tibble", "as.matrix", "data.matrix", "scale"),
    *("$", "[[", "pull", "cbind", "merge", "aggregate", "t", "apply", "sapply", "lapply"),
)


def groups_of(py: Translator, table: Expression) -> list[str]:
    match table:
        case Symbol(name):
            return py.top.groups.get(name, [])
        case Call("rowwise"):
            return [ROWWISE]
        case Call("group_by", (_, *keys)):
            return [
                name or getattr(one, "name", "?")
                for name, one in zip(table.names[1:], keys, strict=True)
            ]
        case Call(verb, (inner, *_)) if verb.startswith(("summari", "tally")):
            kept = dict(table.pairs).get(".groups", NULL)
            groups = [] if kept == Constant("drop") else groups_of(py, inner)
            return groups if kept == Constant("keep") else groups[:-1]
        case Call(verb, (inner, *_)) if verb not in _UNGROUPING:
            return groups_of(py, inner)
    return []


def in_groups(keeps_order: bool, *verbs: str) -> None:
    """Makes the rules for these verbs work on each group of a grouped table."""
    for verb in verbs:
        RULES[verb] = partial(_in_each_group, RULES[verb], keeps_order)


def _in_each_group(plain: Rule, keeps_order: bool, py: Translator, call: Call) -> str:
    table, *rest = call.arguments
    if not (groups := groups_of(py, table)):
        return plain(py, call)
    code, rows = py.frame(table)
    keys = "lambda _l_at: _l_at" if groups == [ROWWISE] else literal(groups)
    local, inside = py.binding(".rows", rows.head(1) if groups == [ROWWISE] else rows)
    body = plain(inside, replace(call, arguments=(Symbol(".rows"), *rest)))
    made = f"by_group({code}, {keys}, lambda {local}: {body})"
    return f"{made}.sort_index()" if keeps_order else f"{made}.reset_index(drop=True)"
