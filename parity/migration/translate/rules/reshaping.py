"""Joining tables, and turning long ones into wide ones and back."""

import pandas as pd

from parity.migration.trace.syntax import (
    FALSE,
    NULL,
    TRUE,
    Call,
    Constant,
    Expression,
    Symbol,
    Untranslatable,
    symbols,
    word,
)
from parity.migration.translate.expressions import Translator, is_text, options, rule
from parity.migration.translate.literals import literal
from parity.migration.translate.rules.columns import renamed, selected
from parity.migration.translate.rules.setting import assigned
from parity.migration.translate.rules.summaries import SUMMARIES

_JOINS = {"inner_join": "inner", "left_join": "left", "right_join": "right", "full_join": "outer"}


def _merged(
    left: tuple[str, pd.DataFrame], right: tuple[str, pd.DataFrame], keys: dict[str, str], how: str
) -> str:
    """`keys` maps the right table's to the left one's. With none, all shared columns are keys."""
    shared = left[1].columns.intersection(right[1].columns).difference(list(keys))
    given = options(
        on=literal(list(keys.values())) if keys else None,
        how=None if how == "inner" else literal(how),
        suffixes="('.x', '.y')" if keys and len(shared) else None,
    )
    return f"{left[0]}.merge({renamed(right[0], keys)}{given}"


def _keys(py: Translator, by: Expression) -> list[str]:
    return [] if by == NULL else list(pd.Series(py.constant(by)))


@rule("merge")
def _merge(
    py: Translator,
    x: Expression,
    y: Expression,
    by: Expression = NULL,
    by_x: Expression | None = None,
    by_y: Expression | None = None,
    all: Expression = FALSE,
    all_x: Expression | None = None,
    all_y: Expression | None = None,
    sort: Expression = TRUE,
) -> str:
    """R sorts the rows by the keys, and puts the keys first."""
    left, right = py.frame(x), py.frame(y)
    ours, theirs = _keys(py, by_x or by), _keys(py, by_y or by)
    if ours in ([0], ["row.names"]):
        left, right = (
            (code := f"{one[0]}.reset_index(names='Row.names')", py.evaluate(code))
            for one in (left, right)
        )
        ours = theirs = ["Row.names"]
    keeps = py.constant(all_x or all), py.constant(all_y or all)
    how = ("inner", "left", "right", "outer")[keeps[0] + 2 * keeps[1]]
    if not py.constant(sort):
        raise Untranslatable
    code = f"{_merged(left, right, dict(zip(theirs, ours, strict=True)), how)}, sort=True)"
    first = ours or list(left[1].columns.intersection(right[1].columns))
    if list(left[1].columns[: len(first)]) == first:
        return code
    return f"{code}.set_index({literal(first)}).reset_index()"


@rule(*_JOINS, "semi_join", "anti_join")
def _join(
    py: Translator, function: str, x: Expression, y: Expression, by: Expression = NULL
) -> str:
    left, right = py.frame(x), py.frame(y)
    keys = {}
    if isinstance(by, Call) and by.function in ("c", "join_by"):
        for name, one in by.pairs:
            is_pair = isinstance(one, Call) and one.function == "=="
            ours, theirs = one.arguments if isinstance(one, Call) and is_pair else (one, one)
            keys[word(theirs)] = name or word(ours)
    else:
        keys = {key: key for key in _keys(py, by)}
    how = _JOINS.get(function)
    if how in ("inner", "left"):
        return f"{_merged(left, right, keys, how)})"
    if how:
        on = literal(list(keys.values()) or None)
        return f"join({left[0]}, {renamed(right[0], keys)}, on={on}, how={how!r})"
    ((other, own),) = keys.items()
    sign = "~" if function == "anti_join" else ""
    found = py.lazily(
        left[0], lambda _, one: f"{sign}{one}[{literal(own)}].isin({right[0]}[{literal(other)}])"
    )
    return f"{left[0]}.loc[{found}]"


@rule("spread")
def _spread(
    py: Translator, data: Expression, key: Expression, value: Expression, fill: Expression = NULL
) -> str:
    names, values = literal(word(key)), literal(word(value))

    def wide(_: Translator, table: str) -> str:
        rest = f"list({table}.columns.drop([{names}, {values}]))"
        return f"{table}.pivot(index={rest}, columns={names}, values={values})"

    code, table = py.frame(data)
    as_text = (
        ".rename(columns=str)"
        if not is_text(table[word(key)]) or table[word(key)].dtype == "category"
        else ""
    )
    filled = "" if fill == NULL else f".fillna({py.code(fill)})"
    return f"{py.using(code, wide)}{filled}{as_text}.rename_axis(columns=None).reset_index()"


@rule("pivot_wider")
def _pivot_wider(
    py: Translator,
    data: Expression,
    id_cols: Expression | None = None,
    names_from: Expression = Constant("name"),
    values_from: Expression = Constant("value"),
    values_fill: Expression = NULL,
    values_fn: Expression = NULL,
    names_prefix: Expression = Constant(""),
) -> str:
    names, values = Symbol(word(names_from)), Symbol(word(values_from))
    if names_prefix != Constant(""):
        data = Call.of("mutate", data, **{names.name: Call.of("paste0", names_prefix, names)})
    if values_fn != NULL:
        keys = Call.of("c", id_cols, names) if id_cols else Call.of("-", values)
        data = Call.of(
            "summarise", data, **{values.name: Call.of(word(values_fn), values), ".by": keys}
        )

    def wide(at: Translator, table: str) -> str:
        ids = f"list({selected(at, table, Call.of('c', id_cols))})" if id_cols else None
        given = options(
            names_from=literal(word(names_from)),
            values_from=literal(word(values_from)),
            id_cols=ids,
            fill=None if values_fill == NULL else py.code(values_fill),
        )
        return f"pivot_wider({table}{given})"

    return py.using(py.frame(data)[0], wide)


def _melted(
    py: Translator, data: Expression, columns: Call, key: str, value: str, more: str
) -> str:
    def long(at: Translator, table: str) -> str:
        stacked = selected(at, table, columns) if columns.arguments else table
        rest = f"{table}.columns.drop({stacked}.columns)"
        return f"{table}.melt({rest}, var_name={literal(key)}, value_name={literal(value)}{more})"

    return py.using(py.frame(data)[0], long)


@rule("gather")
def _gather(
    py: Translator,
    data: Expression,
    key: Expression = Constant("key"),
    value: Expression = Constant("value"),
    *,
    dots: Call,
) -> str:
    return _melted(py, data, dots, word(key), word(value), "")


@rule("pivot_longer")
def _pivot_longer(
    py: Translator,
    data: Expression,
    cols: Expression,
    names_to: Expression = Constant("name"),
    values_to: Expression = Constant("value"),
) -> str:
    names = word(names_to), word(values_to)
    rows = Call.of("rownames<-", data, NULL)
    code = _melted(py, rows, Call.of("c", cols), *names, ", ignore_index=False")
    return f"{code}.sort_index(kind='stable', ignore_index=True)"


@rule("melt")
def _melt(
    py: Translator,
    data: Expression,
    id_vars: Expression,
    variable_name: Expression = Constant("variable"),
    value_name: Expression = Constant("value"),
) -> str:
    """reshape2's, in which the names become a factor in the order of the columns."""
    key = word(variable_name)
    code = _melted(
        py, data, Call.of("c", Call.of("-", Call.of("all_of", id_vars))), key, word(value_name), ""
    )
    levels = f"lambda _l_d: pd.Categorical(_l_d[{literal(key)}], _l_d[{literal(key)}].unique())"
    return assigned(code, {key: levels})


@rule("dcast", "acast")
def _cast(
    py: Translator,
    function: str,
    data: Expression,
    formula: Expression,
    fun_aggregate: Expression = NULL,
    value_var: Expression = Constant("value"),
    fill: Expression = NULL,
) -> str:
    if not isinstance(formula, Call):
        raise Untranslatable(function)
    rows, (columns,) = map(symbols, formula.arguments)
    code, where = (
        py.frame(data)[0],
        f"index={literal(rows)}, columns={literal(columns)}, values={py.code(value_var)}",
    )
    if fun_aggregate == NULL:
        code += f".pivot({where})" + ("" if fill == NULL else f".fillna({py.code(fill)})")
    else:
        how = {"length": "size", **SUMMARIES}[word(fun_aggregate)]
        fill = Constant(0) if fill == NULL and how in ("size", "sum") else fill
        summary = "len(_l_cell)" if how == "size" else f"_l_cell.{how}(skipna=False)"
        cells = f"groupby({literal([*rows, columns])}, dropna=False, observed=True)"
        empty = "" if fill == NULL else f"fill_value={py.code(fill)}"
        code += f".{cells}[{py.code(value_var)}].agg(lambda _l_cell: {summary}).unstack({empty})"
    code += ".rename(columns=str).rename_axis(columns=None)"
    return f"{code}.reset_index()" if function == "dcast" else code
