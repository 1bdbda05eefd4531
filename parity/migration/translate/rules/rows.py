"""Choosing and sorting rows, in base R and the tidyverse."""

from functools import partial

import numpy as np

from parity.migration.trace.syntax import (
    FALSE,
    OMITTED,
    Call,
    Constant,
    Expression,
    Symbol,
    Untranslatable,
    word,
)
from parity.migration.translate.expressions import Translator, rule
from parity.migration.translate.groups import in_groups
from parity.migration.translate.literals import literal
from parity.migration.translate.rules.columns import names_of, selected, selection_of
from parity.migration.translate.rules.operators import unaligned


def _where(py: Translator, table: str, conditions: tuple[Expression, ...]) -> str:
    def met(at: Translator, one: str) -> str:
        labels = at.evaluate(one).index
        return " & ".join(unaligned(*at.among(one).both(test), labels) for test in conditions)

    mask = py.lazily(table, met)
    return f"{table}{'.loc' if mask.startswith('lambda') else ''}[{mask}]"


@rule("subset")
def _subset(
    py: Translator,
    x: Expression,
    subset: Expression = OMITTED,
    select: Expression | None = None,
    drop: Expression = FALSE,
) -> str:
    if np.ndim(py.both(x)[1]) == 1:
        return py.code(Call.of("[", x, Call.of("which", subset)))
    code = py.frame(x)[0]
    if subset != OMITTED:
        code = _where(py, code, (subset,))
    return py.using(code, partial(selection_of, selection=select)) if select else code


@rule("filter")
def _filter(py: Translator, data_: Expression, dots: Call) -> str:
    return _where(py, py.frame(data_)[0], dots.arguments)


@rule("slice")
def _slice(py: Translator, data_: Expression, rows: Expression) -> str:
    return py.code(Call.of("[", data_, rows, OMITTED, drop=FALSE))


@rule("drop_na", "distinct")
def _drop_rows(
    py: Translator, function: str, data_: Expression, dots: Call, keep_all: Expression = FALSE
) -> str:
    if function == "distinct" and dots.arguments and py.constant(keep_all):
        return f"{py.frame(data_)[0]}.drop_duplicates({literal(list(map(word, dots.arguments)))})"
    if function == "distinct":
        code = (
            py.code(Call("select", (data_, *dots.arguments), ("", *dots.names)))
            if dots.arguments
            else py.frame(data_)[0]
        )
        return f"{code}.drop_duplicates()"

    def complete(at: Translator, table: str) -> str:
        subset = f"subset={names_of(at, table, list(dots.arguments))}" if dots.arguments else ""
        return f"{table}.dropna({subset})"

    return py.using(py.frame(data_)[0], complete)


@rule("arrange")
def _arrange(py: Translator, data_: Expression, dots: Call) -> str:
    falls = [isinstance(one, Call) and one.function in ("desc", "-") for one in dots.arguments]
    values = [
        one.arguments[0] if down and isinstance(one, Call) else one
        for one, down in zip(dots.arguments, falls, strict=True)
    ]
    # A key that is worked out gets a column for as long as the sorting takes.
    keys = [one.name if isinstance(one, Symbol) else f"key_{at}" for at, one in enumerate(values)]
    made = {key: one for key, one in zip(keys, values, strict=True) if not isinstance(one, Symbol)}
    code = py.code(Call.of("mutate", Call.of("ungroup", data_), **made))
    dropped = f".drop(columns={literal(list(made))})" if made else ""
    order = f", ascending={[not one for one in falls]}" if any(falls) else ""
    return f"{code}.sort_values({literal(keys)}{order}, kind='stable'){dropped}"


@rule("slice_head", "slice_tail")
def _slice_end(
    py: Translator, function: str, data_: Expression, n: Expression = Constant(1)
) -> str:
    return f"{py.frame(data_)[0]}.{function[6:]}({py.whole(n)})"


@rule("slice_max", "slice_min")
def _extremes(
    py: Translator,
    function: str,
    data_: Expression,
    order_by: Expression,
    n: Expression = Constant(1),
) -> str:
    """With all that tie for the last place."""
    key, order = literal(word(order_by)), f"ascending={function == 'slice_min'}"
    ranked = f"{py.frame(data_)[0]}.sort_values({key}, {order}, kind='stable')"
    return (
        f"{ranked}.loc[lambda _l_d: _l_d[{key}].rank(method='min', na_option='bottom', "
        f"{order}) <= {py.code(n)}]"
    )


@rule("top_n")
def _top(py: Translator, x: Expression, n: Expression, wt: Expression) -> str:
    count, key = py.constant(n), literal(word(wt))
    return (
        f"{py.frame(x)[0]}.loc[lambda _l_d: _l_d[{key}].rank(method='min', "
        f"ascending={count < 0}) <= {abs(count)}]"
    )


@rule("fill")
def _fill(py: Translator, data: Expression, dots: Call) -> str:
    if any(dots.names):
        raise Untranslatable("fill")
    return py.using(
        py.frame(data)[0], lambda at, one: f"{one}.assign(**{selected(at, one, dots)}.ffill())"
    )


in_groups(True, "filter", "top_n", "fill")
in_groups(False, "slice", "slice_head", "slice_tail", "slice_max", "slice_min")
