"""Making, sorting and searching vectors and lists."""

import numpy as np
import pandas as pd

from parity.migration.trace.syntax import (
    FALSE,
    NULL,
    Call,
    Constant,
    Expression,
    Untranslatable,
)
from parity.migration.translate.expressions import Translator, is_literal, is_text, options, rule
from parity.migration.translate.literals import literal
from parity.migration.translate.rules.operators import as_counts, vector

_METHODS = {
    "cumsum": "cumsum(skipna=False)",
    "cumprod": "cumprod(skipna=False)",
    "cummax": "cummax(skipna=False)",
    "na.locf": "ffill().dropna()",
    "na.fail": "copy()",
    "duplicated": "duplicated()",
    "unique": "drop_duplicates()",
    "diff": "diff().iloc[1:]",
    "which.max": "argmax() + 1",
    "which.min": "argmin() + 1",
    "anyNA": "isna().any(axis=None)",
    "n_distinct": "nunique(dropna=False)",
    "levels": "astype('category').cat.categories",
    "nlevels": "astype('category').cat.categories.size",
    "loadings": "loadings",
    "as.character": "pipe(as_character)",
}


@rule(*_METHODS)
def _method(py: Translator, function: str, x: Expression, cutoff: Expression = NULL) -> str:
    """R's `loadings` takes the `cutoff` that people give it, and does nothing with it."""
    if function == "cumsum" and (counts := as_counts(py, x)):
        return f"{counts}.{_METHODS[function]}"
    return f"{py.code(x) if function == 'loadings' else py.pandas(x)[0]}.{_METHODS[function]}"


@rule("na.omit", "na.exclude")
def _complete(py: Translator, object: Expression, dots: Call) -> str:
    """R takes any other arguments, and only a data.table heeds one."""
    if "cols" in dots.names or "invert" in dots.names:
        raise Untranslatable("na.omit")
    return f"{py.pandas(object)[0]}.dropna()"


@rule("rev")
def _reversed(py: Translator, x: Expression) -> str:
    code, value = py.pandas(x)
    return f"{code}.iloc[{':, ' if value.ndim == 2 else ''}::-1]"


@rule("lag", "lead")
def _shifted(py: Translator, function: str, x: Expression, n: Expression = Constant(1)) -> str:
    return f"{py.pandas(x)[0]}.shift({'-' if function == 'lead' else ''}{py.whole(n)})"


@rule("match")
def _match(py: Translator, x: Expression, table: Expression) -> str:
    places = (
        f"{{_l_one: _l_at for _l_at, _l_one in reversed(list(enumerate({vector(py, table)}, 1)))}}"
    )
    code, value = py.both(x)
    return (
        f"{places}[{code}]"
        if np.isscalar(value)
        else f"{py.pandas(x)[0]}.astype(object).map({places})"
    )


@rule("append", "union")
def _append(py: Translator, function: str, x: Expression, values: Expression) -> str:
    both = Call.of("c", x, values)
    return py.code(both if function == "append" else Call.of("unique", both))


@rule("rank")
def _rank(py: Translator, x: Expression) -> str:
    """R ranks missing values last, one after another."""
    form = "{0}.rank().fillna({0}.count() + {0}.isna().cumsum())"
    return py.using(py.pandas(x)[0], lambda _, values: form.format(values))


@rule("sort")
def _sort(py: Translator, x: Expression, decreasing: Expression = FALSE) -> str:
    order = options(ascending="False" if py.constant(decreasing) else None)
    return f"{py.pandas(x)[0]}.dropna().sort_values(kind='stable'{order})"


@rule("order")
def _order(py: Translator, x: Expression, dots: Call, decreasing: Expression = FALSE) -> str:
    if any(dots.names):
        raise Untranslatable
    if dots.arguments:
        sign = "-" if py.constant(decreasing) else ""
        keys = [sign + _sort_key(py, one) for one in [x, *dots.arguments]]
        return f"np.lexsort([{', '.join(reversed(keys))}]) + 1"
    order = options(ascending="False" if py.constant(decreasing) else None)
    by_value = f"reset_index(drop=True).sort_values(kind='stable'{order})"
    return f"{py.pandas(x)[0]}.{by_value}.index + 1"


def _sort_key(py: Translator, x: Expression) -> str:
    """Words and factors as numbers, so that a missing one comes last."""
    code, value = py.both(x)
    return py.code(Call.of("as.integer", Call.of("as.factor", x))) if is_text(value) else code


@rule("which")
def _which(py: Translator, x: Expression, arr_ind: Expression = FALSE) -> str:
    code, value = py.both(x)
    if np.ndim(value) == 2:
        if py.constant(arr_ind):
            return f"pd.DataFrame(np.argwhere({code}.T)[:, ::-1] + 1, columns=['row', 'col'])"
        return f"np.flatnonzero({code}.T) + 1"
    is_nullable = isinstance(getattr(value, "dtype", None), pd.BooleanDtype)
    return f"np.flatnonzero({code}{'.fillna(False)' if is_nullable else ''}) + 1"


@rule("setdiff", "intersect")
def _sets(py: Translator, function: str, x: Expression, y: Expression) -> str:
    code, value = py.both(x)
    method = "difference" if function == "setdiff" else "intersection"
    owner = code if isinstance(value, pd.Index) else f"pd.Index({vector(py, x)})"
    return f"{owner}.{method}({vector(py, y)}, sort=False)"


@rule("c")
def _combine(py: Translator, dots: Call) -> str:
    items = [py.both(one) for one in dots.arguments]
    items = [
        py.both(Call.of("as.vector", one)) if np.ndim(item[1]) == 2 else item
        for one, item in zip(dots.arguments, items, strict=True)
    ]
    if len(items) == 1 and not any(dots.names):
        return items[0][0]
    if any(isinstance(value, dict) for _, value in items):
        raise Untranslatable
    if items and all(dots.names):
        return f"pd.Series({_list(py, dots)})"
    code = f"[{', '.join(code if np.isscalar(one) else f'*{code}' for code, one in items)}]"
    return literal(py.evaluate(code)) if is_literal(code) else code


@rule("list")
def _list(py: Translator, dots: Call) -> str:
    if all(dots.names):
        return f"{{{', '.join(f'{literal(name)}: {py.code(one)}' for name, one in dots.pairs)}}}"
    return f"[{', '.join(map(py.code, dots.arguments))}]"


@rule(":")
def _range(py: Translator, start: Expression, end: Expression) -> str:
    start, end = py.first(start), py.first(end)
    if py.both(start)[1] > py.both(end)[1]:
        return f"range({py.whole(start)}, {py.whole(end, -1)}, -1)"
    return f"range({py.whole(start)}, {py.whole(end, 1)})"


@rule("seq_len", "seq_along")
def _count(py: Translator, function: str, x: Expression) -> str:
    return f"range(1, {py.whole(x if function == 'seq_len' else Call.of('length', x), 1)})"


@rule("seq")
def _seq(py: Translator, dots: Call) -> str:
    given, rest = dots.matched(("from", "to", "by", "length.out"))
    if list(given) == ["from"] and not rest.arguments:
        return _count(
            py, "seq_along" if np.ndim(py.both(given["from"])[1]) else "seq_len", given["from"]
        )
    if rest.arguments or "to" not in given:
        raise Untranslatable
    start, end = given.get("from", Constant(1)), given["to"]
    if "length.out" in given:
        return f"np.linspace({py.code(start)}, {py.code(end)}, {py.code(given['length.out'])})"
    if "by" not in given:
        return _range(py, start, end)
    first, last, step = py.code(start), py.code(end), py.code(given["by"])
    if all(isinstance(py.evaluate(one), int) and py.evaluate(one) >= 0 for one in (first, step)):
        return f"range({first}, {py.whole(end, 1)}, {step})"
    return f"np.arange({first}, {last} + {step} * 1e-10, {step})"


@rule("rep")
def _rep(
    py: Translator, x: Expression, times: Expression | None = None, each: Expression | None = None
) -> str:
    code, value = py.both(x)
    if times and not each and np.ndim(py.both(times)[1]) == 0:
        if not np.isscalar(value):
            return f"np.tile({code}, {py.whole(times)})"
        return f"np.full({py.whole(times)}, {code}{', dtype=float' if value == 0 else ''})"
    if times and each:
        return f"np.tile(np.repeat({code}, {py.whole(each)}), {py.whole(times)})"
    return f"np.repeat({code}, {py.whole(each or times or NULL)})"


@rule("numeric", "double", "integer")
def _zeros(py: Translator, length: Expression = Constant(0)) -> str:
    return "[]" if length == Constant(0) else f"np.zeros({py.whole(length)})"


@rule("vector")
def _empty(py: Translator, mode: Expression = NULL, length: Expression = Constant(0)) -> str:
    return "{}" if mode == Constant("list") else _zeros(py, length)
