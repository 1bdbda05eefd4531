"""Matrices and their algebra."""

import re

import numpy as np
import pandas as pd

from parity.migration.emit.program import tidy
from parity.migration.trace.syntax import (
    FALSE,
    NULL,
    OMITTED,
    TRUE,
    Call,
    Constant,
    Expression,
    Untranslatable,
)
from parity.migration.translate.expressions import Translator, is_text, options, rule
from parity.migration.translate.literals import is_labelled

_OF_CELLS = {
    "ginv": "pd.DataFrame(np.linalg.pinv({}))",
    "tr": "np.trace({})",
    "toeplitz": "pd.DataFrame(scipy.linalg.toeplitz({}))",
    "row": "pd.DataFrame(np.indices({}.shape)[0] + 1)",
    "col": "pd.DataFrame(np.indices({}.shape)[1] + 1)",
    "lav_matrix_lower2full": "from_triangle({})",
}


@rule("matrix")
def _matrix(
    py: Translator,
    data: Expression = Constant(np.nan),
    nrow: Expression | None = None,
    ncol: Expression | None = None,
    byrow: Expression = FALSE,
    dimnames: Expression | None = None,
) -> str:
    code, value = py.both(data)
    nrow, ncol = (py.first(one) if one and one != OMITTED else None for one in (nrow, ncol))
    shape = f"({py.whole(nrow) if nrow else -1}, {py.whole(ncol) if ncol else -1 if nrow else 1})"
    order = "" if py.constant(byrow) else ", order='F'"
    cells = f"np.reshape({py.array(data)[0]}, {shape}{order})"
    if np.ndim(value) == 0:
        cells = f"np.full({shape.replace('-1', '1')}, {code}, dtype=float)"
    elif nrow and ncol and np.size(value) != np.prod(py.evaluate(shape)):
        # R goes round the values again and again.
        cells = f"np.resize({code}, {shape}[::-1]).T" if order else f"np.resize({code}, {shape})"
    elif np.ndim(value) == 2 and not order:
        cells = f"np.reshape(np.ravel({code}, order='F'), {shape})"
    labels = [py.code(one) for one in dimnames.arguments] if isinstance(dimnames, Call) else []
    return f"pd.DataFrame({', '.join([cells, *labels])})"


@rule("t")
def _transpose(py: Translator, x: Expression) -> str:
    code, value = py.pandas(x)
    if value.ndim == 2 and len({is_text(column) for _, column in value.items()}) == 2:
        return f"{code}.apply(as_character).T"  # Among words, R makes words of the numbers.
    return f"{code}.T" if value.ndim == 2 else f"{code}.to_frame().T"


@rule("%*%")
def _product(py: Translator, x: Expression, y: Expression) -> str:
    (left, a), (right, b) = py.array(x), py.array(y)
    if (np.ndim(a), np.shape(b)[:1]) == (1, (1,)) and np.ndim(b) == 2:
        return _product(py, Call.of("t", Call.of("t", x)), y)
    if (np.ndim(a), np.ndim(b)) == (1, 2):
        return _product(py, Call.of("t", x), y)
    if np.ndim(b) == 1 and np.shape(a)[1:] == (1,) and len(b) > 1:
        return _product(py, x, Call.of("t", y))
    if not isinstance(a, pd.DataFrame) or not isinstance(b, pd.DataFrame | pd.Series):
        return (
            f"{left} @ {right}" if isinstance(a, pd.DataFrame) else f"np.asarray({left}) @ {right}"
        )
    if a.columns.equals(b.index):
        return f"{left} @ {right}"
    return f"{left} @ {right}.set_axis({left}.columns)"


@rule("crossprod", "tcrossprod")
def _cross(py: Translator, function: str, x: Expression, y: Expression | None = None) -> str:
    if function == "crossprod":
        return _product(py, Call.of("t", x), y or x)
    return _product(py, x, Call.of("t", y or x))


@rule("svd")
def _svd(py: Translator, x: Expression) -> str:
    return f"svd({py.code(x)})"


@rule("chol")
def _cholesky(py: Translator, x: Expression) -> str:
    factor = "pd.DataFrame(np.linalg.cholesky({0}).T, {0}.index, {0}.columns)"
    return py.using(py.frame(x)[0], lambda _, table: factor.format(table))


@rule(*_OF_CELLS)
def _of_cells(py: Translator, function: str, x: Expression) -> str:
    return _OF_CELLS[function].format(py.array(x)[0])


@rule("getCov")
def _typed_matrix(
    py: Translator,
    x: Expression,
    lower: Expression = TRUE,
    diagonal: Expression = TRUE,
    names: Expression = NULL,
) -> str:
    """lavaan's, from a lower triangle that may be typed as text."""
    code, value = py.both(x)
    if isinstance(value, str):
        code = f"np.array({code}.replace(',', ' ').split(), dtype=float)"
    return f"from_triangle({code}{options(names=None if names == NULL else py.code(names))})"


@rule("array")
def _array(py: Translator, data: Expression, dim: Expression) -> str:
    if len(py.both(dim)[1]) != 2:
        raise Untranslatable("array")
    return _matrix(py, data, *(Call.of("[", dim, Constant(at)) for at in (1, 2)))


@rule("attr")
def _attribute(py: Translator, x: Expression, which: Expression) -> str:
    return py.code(Call.of("$", Call.of("attributes", x), which))


@rule("attributes")
def _scaling(py: Translator, x: Expression) -> str:
    """The centres and spreads that `scale` used."""
    owner = py.top.program.owners[tidy(py.code(x))]
    found = re.fullmatch(r"_v\d+ = parity\.scale\((.*?)(, (center|scale)=True)*\)", owner.code)
    if not found or re.search("center=|scale=", found[1]):
        raise Untranslatable("attributes")
    return f"{{'scaled:center': ({found[1]}).mean(), 'scaled:scale': ({found[1]}).std()}}"


@rule("solve")
def _solve(
    py: Translator, a: Expression, b: Expression | None = None, tol: Expression = NULL
) -> str:
    if b:
        return _product(py, Call.of("solve", a), b)
    inverse = "pd.DataFrame(np.linalg.inv({0}), {0}.columns, {0}.index)"
    return py.using(py.frame(a)[0], lambda _, table: inverse.format(table))


@rule("diag")
def _diagonal(
    py: Translator,
    x: Expression = Constant(1),
    nrow: Expression | None = None,
    ncol: Expression | None = None,
) -> str:
    code, value = py.array(x)
    if nrow:
        size = py.whole(nrow)
        eye = f"np.eye({size}{f', {py.whole(ncol)}' if ncol else ''})"
        return eye if x == Constant(1) else f"{eye} * np.resize({code}, ({size}, 1))"
    if isinstance(value, pd.DataFrame) and is_labelled(value):
        return py.using(code, lambda _, table: f"pd.Series(np.diag({table}), {table}.index)")
    if isinstance(value, pd.Series) and is_labelled(value):
        return py.using(
            code, lambda _, one: f"pd.DataFrame(np.diag({one}), {one}.index, {one}.index)"
        )
    return f"np.diag({code})" if np.ndim(value) else f"np.eye({py.whole(x)})"


@rule("diag<-")
def _set_diagonal(py: Translator, x: Expression, value: Expression) -> str:
    code, (new, values) = py.frame(x)[0], py.array(value)
    new = f"np.diag({new})" if np.ndim(values) else new
    return f"{code}.mask(np.eye(len({code}), dtype=bool), {new})"


@rule("lower.tri", "upper.tri")
def _triangle(py: Translator, function: str, x: Expression, diag: Expression = FALSE) -> str:
    lower = f"np.tri(len({py.code(x)}), k={0 if py.constant(diag) else -1}, dtype=bool)"
    return lower if function == "lower.tri" else f"{lower}.T"
