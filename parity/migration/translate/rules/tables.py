"""Making tables, binding them together, and converting them."""

from typing import Any

import numpy as np
import pandas as pd

from parity.migration.emit.helpers import make_name
from parity.migration.trace.syntax import (
    FALSE,
    NULL,
    TRUE,
    Call,
    Constant,
    Expression,
    Symbol,
    Untranslatable,
)
from parity.migration.translate.expressions import Translator, is_text, rule
from parity.migration.translate.literals import is_labelled, literal
from parity.migration.translate.readers import numbered_columns
from parity.migration.translate.rules.columns import as_dict, renamed
from parity.migration.translate.rules.operators import unaligned
from parity.migration.translate.rules.setting import assigned, column_code


@rule(
    *("(", "invisible", "I", "identity", "zap_labels"),
    *(
        "suppressWarnings",
        "suppressMessages",
        "print",
        "as.data.table",
        "force",
        "zap_label",
        "zap_formats",
    ),
    *("as.table", "as.data.frame.matrix", "remove_labels", "drop", "as.list", "setDF", "coredata"),
)
def _unchanged(py: Translator, x: Expression) -> str:
    return py.code(x)


@rule("set_variable_labels", "var_label<-", "label<-", "as.dist", "ts")
def _described(py: Translator, x: Expression, dots: Call) -> str:
    """The other arguments only say what the values are."""
    return py.code(x)


@rule("remove_rownames")
def _without_names(py: Translator, x: Expression) -> str:
    return f"{py.frame(x)[0]}.reset_index(drop=True)"


@rule("structure")
def _structure(py: Translator, data_: Expression, dots: Call) -> str:
    if dots.names != ("class",):
        raise Untranslatable("structure")
    return py.code(data_)


@rule("try", "tryCatch")
def _tried(py: Translator, expr: Expression, dots: Call) -> str:
    """Where R would go on after an error, the port stops with it."""
    return py.code(expr)


@rule("as.matrix", "data.matrix")
def _as_table(py: Translator, function: str, x: Expression) -> str:
    code, value = py.both(x)
    if isinstance(value, pd.DataFrame):
        if function != "data.matrix" or not any(is_text(column) for _, column in value.items()):
            return code
        codes = "_l_c.astype('category').cat.codes.mask(_l_c.isna()) + 1"
        coded = f"_l_c if _l_c.dtype.kind in 'biuf' else {codes}"
        return f"{code}.apply(lambda _l_c: {coded})"
    if np.ndim(value) == 1 and function == "as.data.frame" and isinstance(x, Symbol):
        return f"pd.DataFrame({{{literal(x.name)}: {code}}})"
    return f"pd.DataFrame({code})"


@rule("as.data.frame")
def _as_frame(py: Translator, function: str, x: Expression, stringsasfactors: Any = FALSE) -> str:
    code = _as_table(py, function, x)
    is_bare = isinstance(py.evaluate(code).columns, pd.RangeIndex)
    return numbered_columns(code, "V") if is_bare else code


@rule("unname", "as.matrix.data.frame")
def _unnamed(py: Translator, x: Expression) -> str:
    code, value = py.pandas(x)
    return f"pd.{type(value).__name__}({code}.to_numpy())"


@rule("as_tibble", "as.tibble", "rownames_to_column")
def _tibble(
    py: Translator,
    function: str,
    x: Expression,
    var: Expression = Constant("rowname"),
    rownames: Expression | None = None,
) -> str:
    code, table = py.frame(x)
    if name := var if function == "rownames_to_column" else rownames:
        return f"{code}.reset_index(names={py.code(name)})"
    return f"{code}.reset_index(drop=True)" if is_labelled(table) else code


@rule("column_to_rownames")
def _to_row_names(py: Translator, x: Expression, var: Expression = Constant("rowname")) -> str:
    code, (key, value) = py.frame(x)[0], py.both(var)
    if not isinstance(value, str):
        return py.using(code, lambda _, one: f"{one}.set_index({one}.columns[{py.whole(var, -1)}])")
    return f"{code}.set_index({key})"


@rule("enframe")
def _enframe(
    py: Translator,
    x: Expression,
    name: Expression = Constant("name"),
    value: Expression = Constant("value"),
) -> str:
    return f"{py.pandas(x)[0]}.rename_axis({py.code(name)}).reset_index(name={py.code(value)})"


@rule("clean_names")
def _clean_names(py: Translator, dat: Expression) -> str:
    return f"{py.frame(dat)[0]}.rename(columns=clean_name)"


@rule(
    "cbind",
    "data.frame",
    "bind_cols",
    "cbind.data.frame",
    "tibble",
    "add_column",
    "data.table",
    "data_frame",
)
def _bind_columns(
    py: Translator,
    function: str,
    dots: Call,
    row_names: Expression = NULL,
    check_names: Expression = TRUE,
    stringsasfactors: Expression = FALSE,
) -> str:
    values = [py.both(one)[1] for one in dots.arguments]
    if len(values) == 2 and isinstance(values[0], list) and not values[0]:
        # A table that starts as NULL, and grows in a loop.
        start, more = py.code(dots.arguments[0]), py.pandas(dots.arguments[1])[0]
        return (
            f"pd.concat([pd.DataFrame({start}), {more}], axis=1, "
            f"ignore_index={np.ndim(values[1]) == 1})"
        )
    if len(values) == 1 and isinstance(values[0], dict):
        return f"pd.DataFrame({py.code(dots.arguments[0])})"
    pandas = [one for one in values if isinstance(one, pd.Series | pd.DataFrame)]
    model = pd.DataFrame(
        next((one for one in pandas if is_labelled(one)), next(iter(pandas), None))
    )
    # Without a table among them, R makes a matrix, in which a factor is its codes.
    is_matrix = function == "cbind" and all(np.ndim(one) < 2 for one in values)
    parts: list[str | dict[str, str]] = []
    for at, ((name, one), value) in enumerate(zip(dots.pairs, values, strict=True)):
        if np.ndim(value) == 2 and (
            not name or value.shape[1] > 1 or is_labelled(pd.DataFrame(value).T)
        ):
            code, table = py.frame(one)
            if name and function != "tibble" and table.shape[1] > 1:
                code = (
                    f"{code}.add_prefix({literal(name + '.')})"
                    if is_labelled(table.T)
                    else numbered_columns(code, name + ".")
                )
            elif not is_labelled(table.T) and function == "data.frame":
                code = numbered_columns(code, "X")
            fits = table.index.equals(model.index) or not pandas
            parts.append(code if fits else f"{code}.set_axis({_owner(py, dots, model)}.index)")
            continue
        if not parts or isinstance(parts[-1], str):
            parts.append({})
        if isinstance(parts[-1], dict):
            place = sum(np.shape(one)[1] if np.ndim(one) == 2 else 1 for one in values[:at])
            label = name or _default_name(one, function, place)
            if is_matrix and getattr(value, "dtype", None) == "category":
                one = Call.of("as.integer", one)
            parts[-1][label] = column_code(py, one, model, label)
    if values and all(map(np.isscalar, values)) and isinstance(parts[0], dict):
        code = f"pd.DataFrame([{as_dict(parts[0])}])"
    elif len(parts) == 2 and isinstance(parts[0], str) and isinstance(parts[1], dict):
        code = assigned(parts[0], parts[1])
    else:
        is_mixed = pandas and len(parts) > 1
        rows = f", index={_owner(py, dots, model)}.index" if is_mixed else ""
        tables = [
            one if isinstance(one, str) else f"pd.DataFrame({as_dict(one)}{rows})" for one in parts
        ]
        code = f"pd.concat([{', '.join(tables)}], axis=1)" if len(tables) > 1 else "".join(tables)
    code = code or "pd.DataFrame()"
    if function == "data.frame" and py.constant(check_names):
        code = renamed(
            code, {k: make_name(k) for k in py.evaluate(code).columns if isinstance(k, str)}
        )
    if row_names == NULL:
        return code
    names, given = py.both(row_names)
    if np.ndim(given):
        return f"{code}.set_axis({names})"
    key = names if isinstance(given, str) else f"_l_d.columns[{py.whole(row_names, -1)}]"
    return (
        f"{code}.set_index({key})"
        if key == names
        else f"{code}.pipe(lambda _l_d: _l_d.set_index({key}))"
    )


def _owner(py: Translator, dots: Call, model: pd.DataFrame) -> str:
    pairs = map(py.both, dots.arguments)
    return min(code for code, one in pairs if model.index.equals(getattr(one, "index", None)))


def _default_name(column: Expression, function: str, at: int) -> str:
    if isinstance(column, Symbol):
        return column.name
    return column.text if isinstance(column, Call) and function == "data.frame" else f"V{at + 1}"


@rule("rbind", "bind_rows", "rbind.data.frame")
def _bind_rows(py: Translator, dots: Call) -> str:
    codes, values = zip(*map(py.both, dots.arguments), strict=True)
    if isinstance(values[0], list) and not values[0] and isinstance(values[-1], pd.DataFrame):
        # A table that starts as NULL, and grows in a loop.
        return f"pd.concat([pd.DataFrame({codes[0]}), {', '.join(codes[1:])}], ignore_index=True)"
    if all(isinstance(one, pd.DataFrame) for one in values):
        numbering = "" if any(map(is_labelled, values)) else ", ignore_index=True"
        return f"pd.concat([{', '.join(codes)}]{numbering})"
    if len(values) == 1 and isinstance(values[0], dict | list):
        return py.code(Call.of("do.call", Symbol("rbind"), *dots.arguments))
    if [np.ndim(one) for one in values] == [2, 1]:
        table = py.frame(dots.arguments[0])[0]
        label = dots.names[1] or getattr(dots.arguments[1], "name", "")
        row = (
            f"pd.DataFrame([list({codes[1]})], [{literal(label)}], {table}.columns if"
            f" len({table}) else None)"
        )
        return (
            f"pd.concat([{table}, {row}], "
            f"ignore_index={not (label or is_labelled(pd.DataFrame(values[0])))})"
        )
    if not all(np.ndim(one) == 1 for one in values):
        raise Untranslatable
    labels = next((one.index for one in values if isinstance(one, pd.Series)), pd.Index([]))
    rows = {
        name or _default_name(one, "rbind", at): unaligned(codes[at], values[at], labels)
        for at, (name, one) in enumerate(dots.pairs)
    }
    return f"pd.DataFrame({as_dict(rows)}).T"
