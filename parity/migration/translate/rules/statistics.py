"""Statistical functions that are not mirrored, but whose values go into those that are."""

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
    terms_of,
)
from parity.migration.translate.expressions import Translator, options, rule
from parity.migration.translate.literals import is_symmetric, literal
from parity.migration.translate.rules.operators import vector
from parity.stats.pca.components import Components

_DISTRIBUTIONS = {
    "chisq": ("chi2", ["df"]),
    "f": ("f", ["df1", "df2"]),
    "t": ("t", ["df"]),
    "norm": ("norm", []),
}
_OF_A_REGRESSION = {
    **dict.fromkeys(("coef", "coefficients"), "coefficients"),
    **dict.fromkeys(("resid", "residuals"), "residuals"),
    **dict.fromkeys(("fitted", "fitted.values"), "fitted.values"),
}
_SHARES = "{0}.div({0}.sum(axis=1, skipna=False).clip(np.finfo(float).eps), axis=0)"
_RESCALED = "({0} - {0}.min()) / ({0}.max() - {0}.min())"
_STANDARDS = {
    "hellinger": f"np.sqrt({_SHARES})",
    "total": _SHARES,
    "standardize": "({0} - {0}.mean()) / {0}.std()",
    "range": "({0} - {0}.min()) / ({0}.max(skipna=False) - {0}.min())",
    "max": "{0} / {0}.max(skipna=False)",
    "pa": "({0} > 0).astype(int).mask({0}.isna())",
    "normalize": "{0}.div(np.sqrt(({0} ** 2).sum(axis=1, skipna=False)).clip(2**-52), axis=0)",
}
_USES, _PAIRWISE = ("pairwise.complete.obs", "complete.obs"), Constant("pairwise")


@rule("decostand")
def _standardised(py: Translator, x: Expression, method: Expression) -> str:
    """vegan's usual ones."""
    form = _STANDARDS[py.constant(method)]
    return py.using(py.frame(x)[0], lambda _, table: form.format(table))


@rule("mahalanobis")
def _mahalanobis(py: Translator, x: Expression, center: Expression, cov: Expression) -> str:
    inverse = f"np.linalg.inv({py.code(cov)})"
    centred = py.code(Call.of("sweep", x, Constant(2), center))
    return py.using(
        centred, lambda _, d: f"({d} * ({d}.to_numpy() @ {inverse})).sum(axis=1, skipna=False)"
    )


def _correlations(py: Translator, x: Expression, use: Expression, method: Expression) -> str:
    """Of numbers only: these functions treat a factor in another way."""
    code, table = py.frame(x)
    if any(dtype.kind not in "biuf" for dtype in table.dtypes):
        raise Untranslatable
    (rows,) = (one for one in _USES if one.startswith(py.constant(use)))
    kind = options(method=None if method == NULL else py.code(method))
    return f"parity.cor({code}, use={literal(rows)}{kind})"


@rule("corr.test", "corTest")
def _correlation_tests(
    py: Translator,
    x: Expression,
    y: Expression = NULL,
    use: Expression = _PAIRWISE,
    method: Expression = NULL,
    adjust: Expression = NULL,
    alpha: Expression = NULL,
    ci: Expression = NULL,
) -> str:
    """Only the matrix. A statement that takes the tests from it is listed as not ported."""
    if y != NULL:
        raise Untranslatable
    return f"{{'r': {_correlations(py, x, use, method)}}}"


@rule("rcorr")
def _rcorr(py: Translator, x: Expression, type: Expression = NULL) -> str:
    return _correlation_tests(py, x, method=type)


@rule("lowerCor")
def _lower_cor(
    py: Translator,
    x: Expression,
    digits: Expression = NULL,
    use: Expression = _PAIRWISE,
    method: Expression = NULL,
) -> str:
    return _correlations(py, x, use, method)


@rule("hetcor")
def _hetcor(
    py: Translator,
    data: Expression,
    std_err: Expression = NULL,
    use: Expression = Constant("complete"),
) -> str:
    return f"{{'correlations': {_correlations(py, data, use, NULL)}}}"


@rule("cov.wt")
def _unweighted(py: Translator, x: Expression, cor: Expression = FALSE) -> str:
    code = py.frame(x)[0]
    parts = f"'cov': parity.cov({code}), 'center': {code}.mean(), 'n.obs': len({code})"
    return "{" + parts + (f", 'cor': parity.cor({code})" if py.constant(cor) else "") + "}"


@rule(*(kind + name for kind in "pq" for name in _DISTRIBUTIONS))
def _distribution(py: Translator, function: str, dots: Call, lower_tail: Expression = TRUE) -> str:
    name, parameters = _DISTRIBUTIONS[function[1:]]
    given, rest = dots.matched(("q" if function[0] == "p" else "p", *parameters))
    if rest.arguments or len(given) <= len(parameters):
        raise Untranslatable(function)
    method = {"p": ("sf", "cdf"), "q": ("isf", "ppf")}[function[0]][py.constant(lower_tail)]
    arguments = [given.get("q") or given["p"], *(given[one] for one in parameters)]
    return f"scipy.stats.{name}.{method}({', '.join(map(py.code, arguments))})"


@rule("vegdist", "get_dist", "daisy")
def _distances(
    py: Translator,
    function: str,
    x: Expression,
    method: Expression | None = None,
    metric: Expression | None = None,
) -> str:
    code, table = py.frame(x)
    name = py.constant(
        method or metric or Constant("bray" if function == "vegdist" else "euclidean")
    )
    if name in ("pearson", "spearman", "kendall"):
        return f"1 - parity.cor({code}.T, method={literal(name)})"
    if name == "gower" or any(dtype.kind not in "iuf" for dtype in table.dtypes):
        return f"gower({code})"
    if name == "bray":
        form = (
            "pd.DataFrame(scipy.spatial.distance.cdist({0}, {0}, 'braycurtis'), {0}"
            ".index, {0}.index)"
        )
        return py.using(code, lambda _, one: form.format(one))
    return f"parity.dist({code}, method={literal(name)})"


@rule("cophenetic")
def _cophenetic(py: Translator, x: Expression) -> str:
    return f"cophenetic({py.code(x)})"


@rule("cmdscale")
def _scaling(
    py: Translator, d: Expression, k: Expression = Constant(2), eig: Expression = FALSE
) -> str:
    points = f"classical_scaling({py.frame(d)[0]}, {py.whole(k)})"
    return f"{{'points': {points}}}" if py.constant(eig) else points


@rule("get_pca_ind", "get_pca_var")
def _part_of_pca(py: Translator, function: str, x: Expression) -> str:
    code, fit = py.both(x)
    if not isinstance(fit, Components):
        return f"{code}.{function[-3:]}"
    return f"pca_{function[-3:]}({code})"


@rule("smc", "partial.r")
def _from_inverse(py: Translator, function: str, r: Expression) -> str:
    table = py.frame(r)[1]
    code = py.code(r) if is_symmetric(table) else _correlations(py, r, _PAIRWISE, NULL)
    inverse = (
        f"{code}.pipe(lambda _l_r: pd.DataFrame(np.linalg.inv(_l_r), _l_r.index, _l_r.columns))"
    )
    if function == "smc":
        return py.using(inverse, lambda _, one: f"1 - 1 / pd.Series(np.diag({one}), {one}.index)")
    return py.using(inverse, lambda _, one: f"2 * np.eye(len({one})) - parity.cov2cor({one})")


@rule("preProcess")
def _standardiser(
    py: Translator, x: Expression, method: Expression = Constant(["center", "scale"])
) -> str:
    """caret's, which `predict` then applies."""
    numbers, steps = (
        f"{py.frame(x)[0]}.select_dtypes('number')",
        set(pd.Series(py.constant(method))),
    )
    centre, spread = {
        ("center", "scale"): ("{0}.mean()", "{0}.std()"),
        ("center",): ("{0}.mean()", "1"),
        ("scale",): ("{0}.mean() * 0", "{0}.std()"),
        ("range",): ("{0}.min()", "{0}.max() - {0}.min()"),
    }[tuple(sorted(steps))]
    return f"{{'centre': {centre.format(numbers)}, 'spread': {spread.format(numbers)}}}"


@rule("rescale")
def _rescale(py: Translator, x: Expression) -> str:
    return py.using(py.pandas(x)[0], lambda _, one: _RESCALED.format(one))


@rule("nearZeroVar", "nzv")
def _nearly_constant(py: Translator, x: Expression) -> str:
    return f"np.flatnonzero({py.frame(x)[0]}.apply(near_zero_variance)) + 1"


def _design(py: Translator, formula: Expression, data: Expression) -> tuple[str, str]:
    """The model matrix of a formula that only names columns, and its outcome."""
    if not isinstance(formula, Call) or formula.function != "~":
        raise Untranslatable
    *outcome, right = formula.arguments
    terms = list(terms_of(right))
    numbers = [one for one in terms if not symbols(one)]
    named = [one for one in terms if one not in numbers]
    if not all(isinstance(one, Symbol) or getattr(one, "function", "") == "-" for one in named):
        raise Untranslatable
    used = [Symbol(name) for one in outcome for name in symbols(one)]
    if "." in symbols(right):
        rows, chosen = data, [Call.of("everything"), *named, *(Call.of("-", one) for one in used)]
    else:
        rows, chosen = Call.of("select", data, *used, *named), named
    rows = Call.of("na.omit", rows)
    intercept = options(intercept="False" if numbers and numbers != [Constant(1)] else None)
    design = f"model_matrix({py.code(Call.of('select', rows, *chosen))}{intercept})"
    return design, "".join(map(py.among(py.code(rows)).code, outcome))


@rule("lm")
def _regression(py: Translator, formula: Expression, data: Expression | None = None) -> str:
    """Only what goes on into other calls: coefficients, fitted values and residuals."""
    columns = Call.of("data.frame", *map(Symbol, dict.fromkeys(symbols(formula))))
    return "least_squares({}, {})".format(*_design(py, formula, data or columns))


@rule(*_OF_A_REGRESSION)
def _part_of_regression(py: Translator, function: str, object: Expression) -> str:
    return py.code(Call.of("$", object, Symbol(_OF_A_REGRESSION[function])))


@rule("agnes")
def _agnes(
    py: Translator,
    x: Expression,
    metric: Expression = Constant("euclidean"),
    method: Expression = Constant("average"),
    diss: Expression = NULL,
) -> str:
    """The same merges as `hclust` finds."""
    code, table = py.frame(x)
    distances = code if is_symmetric(table) else f"parity.dist({code}, method={py.code(metric)})"
    linkage = {"ward": "ward.D2", "weighted": "mcquitty"}.get(name := py.constant(method), name)
    return f"parity.hclust({distances}, method={literal(linkage)})"


@rule("model.matrix")
def _model_matrix(py: Translator, object: Expression, data: Expression) -> str:
    return _design(py, object, data)[0]


@rule("dummy_cols", "dummy_columns")
def _dummies(
    py: Translator,
    data_: Expression,
    select_columns: Expression = NULL,
    remove_first_dummy: Expression = FALSE,
    remove_selected_columns: Expression = FALSE,
) -> str:
    code = py.frame(data_)[0]
    columns = (
        f"{code}.select_dtypes(exclude=['number', 'bool', 'datetime'])"
        if select_columns == NULL
        else f"{code}[{vector(py, select_columns)}]"
    )
    rest = (
        f"{code}.drop(columns={columns}.columns)" if py.constant(remove_selected_columns) else code
    )
    return f"{rest}.join(indicators({columns}, {py.code(remove_first_dummy)}))"


@rule("outlier")
def _outlier(
    py: Translator,
    x: Expression,
    plot: Expression = TRUE,
    bad: Expression = NULL,
    cex: Expression = NULL,
) -> str:
    """psych's squared distances, to which a missing value adds nothing."""
    centred = "({0} - {0}.mean()).fillna(0)"
    form = f"({centred} * ({centred}.to_numpy() @ np.linalg.inv({{0}}.cov()))).sum(axis=1)"
    return py.using(py.frame(x)[0], lambda _, one: form.format(one))


@rule("dummyVars")
def _dummy_coder(
    py: Translator, formula: Expression, data: Expression, fullrank: Expression = FALSE
) -> str:
    """caret's, for all the columns. `predict` then applies it."""
    if str(getattr(formula, "value", getattr(formula, "text", ""))).replace(" ", "") != "~.":
        raise Untranslatable("dummyVars")
    return f"{{'drops_first': {py.code(fullrank)}}}"
