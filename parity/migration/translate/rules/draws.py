"""Random draws, which are R's own."""

import numpy as np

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
from parity.migration.translate.expressions import Translator, rule
from parity.migration.translate.groups import groups_of


def _stream(py: Translator) -> str:
    return py.code(Symbol(".Random.seed"))


@rule("sample", "sample.int")
def _sample(
    py: Translator,
    x: Expression,
    size: Expression | None = None,
    replace: Expression = FALSE,
    prob: Expression = NULL,
) -> str:
    code, value = py.array(x)
    if isinstance(x, Call) and x.function == ":" and x.arguments[0] == Constant(1):
        return _sample(py, x.arguments[1], size, replace, prob)
    if np.ndim(value) > 1 or (prob != NULL and not py.constant(replace)):
        raise Untranslatable("sample")
    count = f"len({code})" if np.ndim(value) else py.whole(x)
    rest = (
        f"{f', {py.whole(size)}' if size else ''}{', replace=True' if py.constant(replace) else ''}"
    )
    drawn = f"{_stream(py)}.sample({count}{rest})"
    if prob != NULL:
        drawn = (
            f"weighted_draws({_stream(py)}, {py.code(prob)}, {py.whole(size) if size else count})"
        )
    return f"np.asarray({code})[{drawn}]" if np.ndim(value) else f"{drawn} + 1"


@rule("sample_n", "sample_frac", "slice_sample")
def _sample_rows(
    py: Translator,
    function: str,
    tbl: Expression,
    size: Expression = Constant(1),
    replace: Expression = FALSE,
    n: Expression | None = None,
    prop: Expression | None = None,
) -> str:
    if groups_of(py, tbl):
        raise Untranslatable(function)
    code = py.frame(tbl)[0]
    count = py.whole(n or size)
    if prop or function == "sample_frac":
        count = f"{'int' if prop else 'round'}({py.code(prop or size)} * len({code}))"
    again = ", replace=True" if py.constant(replace) else ""
    return f"{code}.iloc[{_stream(py)}.sample(len({code}), {count}{again})]"


@rule("createDataPartition")
def _partition(
    py: Translator,
    y: Expression,
    times: Expression = Constant(1),
    p: Expression = Constant(0.5),
    list: Expression = TRUE,
) -> str:
    rows = f"partition({_stream(py)}, {py.pandas(y)[0]}, {py.code(p)})"
    if times != Constant(1):
        raise Untranslatable("createDataPartition")
    return f"{{'Resample1': {rows}}}" if py.constant(list) else f"{rows}.to_frame()"


@rule("sample.split")
def _split(py: Translator, y: Expression, splitratio: Expression = Constant(2 / 3)) -> str:
    return f"sample_split({_stream(py)}, {py.pandas(y)[0]}, {py.code(splitratio)})"


@rule("mvrnorm")
def _mvrnorm(py: Translator, n: Expression, mu: Expression, sigma: Expression) -> str:
    return f"multinormal({_stream(py)}, {py.whole(n)}, {py.code(mu)}, {py.code(sigma)})"


@rule("rmvnorm")
def _rmvnorm(
    py: Translator, n: Expression, mean: Expression = Constant(0), sigma: Expression = NULL
) -> str:
    return f"{_mvrnorm(py, n, mean, sigma)[:-1]}, by_row=True)"


@rule("rnorm")
def _normal(
    py: Translator, n: Expression, mean: Expression | None = None, sd: Expression | None = None
) -> str:
    draws = f"{_stream(py)}.normal({py.whole(n)})"
    return draws + (f" * {py.code(sd)}" if sd else "") + (f" + {py.code(mean)}" if mean else "")


@rule("runif")
def _uniform(
    py: Translator, n: Expression, min: Expression | None = None, max: Expression = Constant(1)
) -> str:
    draws = f"{_stream(py)}.uniform({py.whole(n)})"
    if min is None:
        return draws if max == Constant(1) else f"{draws} * {py.code(max)}"
    return f"{py.code(min)} + ({py.code(max)} - {py.code(min)}) * {draws}"


@rule("initial_split")
def _initial_split(py: Translator, data: Expression, prop: Expression = Constant(0.75)) -> str:
    code = py.frame(data)[0]
    rows = f"{_stream(py)}.sample(len({code}), int(len({code}) * {py.code(prop)}))"
    return f"{{'data': {code}, 'rows': {rows}}}"


@rule("training", "testing")
def _side(py: Translator, function: str, x: Expression) -> str:
    form = (
        "{0}['data'].iloc[{0}['rows']]"
        if function == "training"
        else "all_but({0}['data'], {0}['rows'])"
    )
    return form.format(py.code(x))
