"""Summaries of groups of rows."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from parity.migration.emit.program import tidy
from parity.migration.trace.syntax import (
    MISFITS,
    NULL,
    OMITTED,
    Call,
    Constant,
    Expression,
    Symbol,
    Untranslatable,
    symbols,
    terms_of,
    word,
)
from parity.migration.translate.expressions import Translator, rule
from parity.migration.translate.groups import groups_of
from parity.migration.translate.literals import literal
from parity.migration.translate.rules.applying import applied, on_columns
from parity.migration.translate.rules.columns import selection_of
from parity.migration.translate.rules.operators import unaligned
from parity.migration.translate.rules.setting import assigned
from parity.migration.translate.rules.summaries import SUMMARIES, all_levels


@rule("ungroup", "rowwise")
def _ungroup(py: Translator, x: Expression) -> str:
    return py.frame(x)[0]


@rule("group_by")
def _group_by(py: Translator, data_: Expression, dots: Call) -> str:
    """The verbs that follow find the groups with `groups_of`."""
    if not all(name or isinstance(one, Symbol) for name, one in dots.pairs) or any(
        name[:1] == "." for name in dots.names
    ):
        raise Untranslatable("group_by")
    new = {name: one for name, one in dots.pairs if name}
    return (
        py.code(Call.of("mutate", Call.of("ungroup", data_), **new)) if new else py.frame(data_)[0]
    )


@rule("count", "tally")
def _count(py: Translator, x: Expression, dots: Call, name: Expression = Constant("n")) -> str:
    if any(dots.names):
        raise Untranslatable("count")
    grouped = Call.of("group_by", x, *map(Symbol, groups_of(py, x)), *dots.arguments)
    return py.code(Call.of("summarise", grouped, **{word(name): Call.of("n")}))


def _aggregation(py: Translator, column: str, function: Expression, extra: Call | None) -> str:
    """What `agg` takes: the name of one of pandas' own summaries, or a lambda."""
    local, body = applied(py, function, py.evaluate(column), "column", extra)
    for method in SUMMARIES.values():
        if tidy(body) == f"{local}.{method}()":
            return literal(method)
    return f"lambda {local}: {body}"


@rule("summarise", "summarize")
def _summarise(
    py: Translator, data_: Expression, dots: Call, groups: Expression = NULL, by: Expression = NULL
) -> str:
    if by != NULL:
        # The groups then come in the order in which they first appear.
        first = py.code(Call.of("distinct", data_, by))
        rows = Call.of("group_by", data_, *map(Symbol, py.evaluate(first).columns))
        return f"{first}.merge({_summarise(py, rows, dots)}, how='left')"
    table, keys = py.frame(data_)[0], groups_of(py, data_)
    if keys:
        with suppress(*MISFITS):
            return _aggregated(py, table, keys, dots)
    local, inside = py.binding(".rows", py.evaluate(table).drop(columns=keys))
    entries: list[str] = []
    for name, value in dots.pairs:
        if isinstance(value, Call) and value.function == "across" and not name:
            given, extra = value.matched((".cols", ".fns", "..."))
            columns = selection_of(inside, local, given.get(".cols", Call.of("everything")))
            entries.append(f"**{on_columns(inside, columns, given['.fns'], extra)}")
            continue
        # A later summary sees this one, even where a column has its name.
        if inside.among(local).is_column(name) and any(
            name in symbols(one) for one in dots.arguments[len(entries) + 1 :]
        ):
            raise Untranslatable("summarise")
        code = inside.among(local).code(value)
        entries.append(f"{literal(name or getattr(value, 'text', ''))}: {code}")
        inside = replace(inside, variables=inside.variables | {name: code})
    row = f"lambda {local}: pd.Series({{{', '.join(entries)}}})"
    if not keys:
        return f"{table}.pipe({row}).to_frame().T.infer_objects()"
    grouped = f"{table}.groupby({literal(keys)}, dropna=False, observed=True)"
    return f"{grouped}.apply({row}, include_groups=False).infer_objects().reset_index()"


def _aggregated(py: Translator, table: str, keys: list[str], dots: Call) -> str:
    """Summaries of one column each, as pandas writes them."""
    grouped = f"{table}.groupby({literal(keys)}, dropna=False, observed=True)"
    match dots.pairs:
        case [("", Call("across") as across)]:
            given, extra = across.matched((".cols", ".fns", "..."))
            rest = f"{table}.set_index({literal(keys)})"
            columns = py.using(rest, partial(selection_of, selection=given[".cols"]))
            how = _aggregation(py, f"{columns}.iloc[:, 0]", given[".fns"], extra)
            return f"{columns}{grouped.removeprefix(table)}.agg({how}).reset_index()"
    columns_made: dict[str, str] = {}
    for name, value in dots.pairs:
        if not name or columns_made.keys() & symbols(value):
            raise Untranslatable
        if isinstance(value, Call) and value.function == "n":
            columns_made[name] = f"({literal(keys[0])}, 'size')"
            continue
        (source,) = {one for one in symbols(value) if py.among(table).is_column(one)}
        function = Call("function", (OMITTED, value), (source, ""))
        how = _aggregation(py, f"{table}[{literal(source)}]", function, None)
        columns_made[name] = f"({literal(source)}, {how})"
    return f"{grouped}{assigned('', columns_made).replace('.assign', '.agg', 1)}.reset_index()"


@rule("aggregate")
def _aggregate(py: Translator, dots: Call) -> str:
    is_formula = isinstance(first := dots.arguments[0], Call) and first.function == "~"
    given, extra = dots.matched(("x", "data" if is_formula else "by", "FUN", "..."))
    match given["x"], given.get("by"):
        case Call("~", sides), None:
            values, keys = ([name for name in symbols(side) if name != "."] for side in sides)
            code = py.frame(given["data"])[0] + (f"[{literal(keys + values)}]" if values else "")
            code, groups = f"{code}.dropna().set_index({literal(keys)})", literal(keys)
        case x, Call("list") as by:
            code, table = py.frame(x)
            keys = [name or f"Group.{at}" for at, name in enumerate(by.names, 1)]
            groups = f"[{', '.join(unaligned(*py.both(one), table.index) for one in by.arguments)}]"
        case x, by if by is not None:
            code, table = py.frame(x)
            columns, given_keys = py.frame(by)
            keys, groups = (
                list(map(str, given_keys)),
                f"[_l_key.to_numpy() for _, _l_key in {columns}.items()]",
            )
        case _:
            raise Untranslatable
    how = _aggregation(py, f"{code}.iloc[:, 0]", given["FUN"], extra)
    # In R the first key changes fastest.
    order = f".sort_index(level={list(range(len(keys)))[::-1]})" if len(keys) > 1 else ""
    grouped = f"{code}.groupby({groups}, observed=True)"
    return f"{grouped}.agg({how}){order}.reset_index(names={literal(keys)})"


@rule("split")
def _split(py: Translator, x: Expression, f: Expression) -> str:
    code, table = py.pandas(x)
    groups, values = py.both(f)
    # R keeps a group for a level that no row has.
    empty = ", observed=False" if getattr(values, "dtype", None) == "category" else ""
    return f"dict(iter({code}.groupby({unaligned(groups, values, table.index)}{empty})))"


@rule("by")
def _by(py: Translator, data: Expression, indices: Expression, fun: Expression, dots: Call) -> str:
    groups = Call.of("split", data, indices)
    return py.code(Call("lapply", (groups, fun, *dots.arguments), ("", "", *dots.names)))


@rule("tapply", "ave")
def _tapply(
    py: Translator,
    function: str,
    x: Expression,
    index: Expression,
    fun: Expression = Constant("mean"),
    *,
    dots: Call,
) -> str:
    code, values = py.pandas(x)
    keys = index.arguments if isinstance(index, Call) and index.function == "list" else [index]
    groups = ", ".join(unaligned(*py.both(one), values.index) for one in keys)
    grouped, how = f"{code}.groupby([{groups}], observed=True)", _aggregation(py, code, fun, dots)
    if function == "ave":
        # A value that is in no group stays as it is.
        alone = " | ".join(f"pd.isna({unaligned(*py.both(one), values.index)})" for one in keys)
        return f"{grouped}.transform({how}).mask({alone}, {code})"
    return f"{grouped}.agg({how}){'.unstack()' if len(keys) == 2 else ''}{all_levels(py, keys)}"


@rule("rowsum")
def _rowsum(py: Translator, x: Expression, group: Expression) -> str:
    code, table = py.frame(x)
    sums = "lambda _l_column: _l_column.sum(skipna=False)"
    return f"{code}.groupby({unaligned(*py.both(group), table.index)}, observed=True).agg({sums})"


@rule("xtabs")
def _xtabs(py: Translator, formula: Expression, data: Expression) -> str:
    if not isinstance(formula, Call):
        raise Untranslatable("xtabs")
    *values, keys = formula.arguments
    inside, terms = py.among(py.frame(data)[0]), list(terms_of(keys))
    rows, columns = map(inside.code, terms)
    sums = "".join(f", {inside.code(one)}, aggfunc='sum'" for one in values)
    return f"pd.crosstab({rows}, {columns}{sums}){all_levels(inside, terms)}.fillna(0)"
