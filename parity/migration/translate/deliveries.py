"""What a script hands over: printouts, figures and files, and the summaries that go into them."""

from inspect import signature
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd

from parity.migration.emit.program import identifier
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
from parity.migration.translate.arguments import python_name
from parity.migration.translate.expressions import Rule, Translator, options, rule
from parity.migration.translate.literals import is_labelled, is_symmetric, literal
from parity.migration.translate.readers import numbered_columns
from parity.stats.cluster.hclust import Tree
from parity.stats.display import Result
from parity.stats.pca.components import Components

DELIVERIES: dict[str, Rule] = {}
"""The rules that give statements."""
DEVICES = ("png", "pdf", "jpeg", "tiff", "svg")
# These set R up, and have no counterpart in a port.
_HOUSEKEEPING = {
    *("library", "require", "requireNamespace", "install.packages", "p_load", "data", "source"),
    *("suppressPackageStartupMessages", "setwd", "getwd", "options", "Sys.setlocale", "rm", "gc"),
    *(
        "load",
        "ls",
        "help",
        "?",
        "attach",
        "detach",
        "set.seed",
        "par",
        "layout",
        "dev.off",
        "dev.new",
    ),
    *("graphics.off", "windows", "x11", "X11", "quartz", "theme_set", "quit", "q", *DEVICES),
}
_SEPARATORS = {
    **dict.fromkeys(("write.csv", "write_csv", "write_excel_csv", "fwrite"), ","),
    "write.csv2": ";",
    "write_csv2": ";",
    "write_tsv": "\t",
    "write.table": " ",
}
_PRINT_OPTIONS = {"digits": "digits", "cut": "cut", "cutoff": "cut", "sort": "sort"}
_STYLES = ("theme", "ggtitle", "labs", "xlab", "ylab", "xlim", "ylim", "scale_", "coord_")
_LINES = {"b": "o-", "o": "o-", "l": "-", "h": "o", "lines": "o-"}


def is_housekeeping(statement: Expression) -> bool:
    match statement:
        case Call("if", (_, *steps)) | Call("{" | "suppressMessages" | "suppressWarnings", steps):
            return all(map(is_housekeeping, steps))
        case Call(function):
            return function in _HOUSEKEEPING
    return False


@rule("print", "print.psych", "kable", "show", into=DELIVERIES)
def _print(py: Translator, x: Expression, dots: Call) -> str:
    if isinstance(x, Call) and is_delivery(x):
        return DELIVERIES[x.function](py, x)
    code, given = py.code(x), dict(dots.pairs)
    looks = {k: given[r] for r, k in _PRINT_OPTIONS.items() if r in given}
    if (
        looks
        and "digits" in signature(getattr(py.evaluate(code), "print", lambda: None)).parameters
    ):
        return f"{code}.print({options(**{k: py.code(one) for k, one in looks.items()})[2:]})"
    return f"print({code})"


@rule("cat", "message", "writeLines", into=DELIVERIES)
def _cat(py: Translator, function: str, dots: Call, sep: Expression = NULL) -> str:
    if any(dots.names) or (function == "writeLines" and len(dots.arguments) > 1):
        raise Untranslatable(function)
    words = list(dots.arguments)
    if isinstance(last := words[-1], Constant) and isinstance(last.value, str):
        words[-1:] = [Constant(text)] if (text := last.value.removesuffix("\n")) else []
    codes = [f"*{code}" if np.ndim(value) == 1 else code for code, value in map(py.both, words)]
    return f"print({', '.join(codes)})"


@rule("summary")
def _summary(py: Translator, object: Expression, dots: Call) -> str:
    code, value = py.both(object)
    if isinstance(value, Components):
        return f"{code}.summary()"
    if not isinstance(value, Result):
        raise Untranslatable("summary")
    return code


@rule("get_eigenvalue", "get_eig")
def _eigenvalues(py: Translator, x: Expression) -> str:
    code, fit = py.both(x)
    names = "['eigenvalue', 'variance.percent', 'cumulative.variance.percent']"
    table = f"{code}.eig"
    if isinstance(fit, Components):
        table = f"({code}.summary().T ** [2, 1, 1] * [1, 100, 100])"
    rows = "reset_index(drop=True).rename(index=lambda _l_at: 'Dim.{}'.format(_l_at + 1))"
    return f"{table}.set_axis({names}, axis=1).{rows}"


@rule("predict")
def _predict(py: Translator, object: Expression, dots: Call) -> str:
    """R's rule differs by class: psych standardises new rows by their own means."""
    code, fit = py.both(object)
    if isinstance(fit, dict) and "fitted.values" in fit:
        if not dots.arguments:
            return f"{code}['fitted.values']"
        (new,) = (py.frame(one)[0] for one in dots.arguments)
        design = f"pd.get_dummies({new}, prefix_sep='', dtype=float).assign(**{{'(Intercept)': 1}})"
        return (
            f"{design}.reindex(columns={code}['coefficients'].index, "
            f"fill_value=0) @ {code}['coefficients']"
        )
    if isinstance(fit, dict) and "drops_first" in fit:
        (new,) = (py.frame(one)[0] for one in dots.arguments)
        return f"dummy_columns({new}, {code}['drops_first'])"
    if isinstance(fit, dict) and "centre" in fit:
        (new,) = map(py.code, dots.arguments)
        return (
            f"{new}.assign(**({new}[{code}['centre'].index] - {code}['centre']) / {code}['spread'])"
        )
    if isinstance(fit, Components):
        new = "".join(map(py.code, dots.arguments))
        return f"{code}.predict({new})" if new else f"{code}.scores"
    given = [
        f"{identifier(python_name(name))}={py.code(one)}" if name else py.code(one)
        for name, one in dots.pairs
    ]
    if not isinstance(fit, Result):
        raise Untranslatable("predict")
    return f"parity.predict({', '.join([code, *given])})"


def with_boxes(statement: Expression, following: Expression) -> Expression:
    """R draws the boxes of `rect.hclust` over the last plot, and `Tree.plot` with the tree."""
    match statement, following:
        case Call("plot", (Symbol() as tree, *_)) as plot, Call("rect.hclust") as boxes:
            given, _ = boxes.matched(("tree", "k"))
            if given.get("tree") == tree and "k" in given:
                return Call("plot", (*plot.arguments, given["k"]), (*plot.names, "k"), plot.text)
    return statement


def _saved(py: Translator, axes: str) -> str:
    """Under the name that the script gave the device. `main` saves the others."""
    name, py.top.device = py.top.device, None
    return f"{axes}.figure.savefig(OUTPUT / {literal(name)})" if name and not py.nested else axes


@rule("screeplot", "fviz_eig", "fviz_screeplot", into=DELIVERIES)
def _scree(py: Translator, function: str, x: Expression, dots: Call) -> str:
    code, fit = py.both(x)
    if not hasattr(fit, "plot_scree"):
        raise Untranslatable(function)
    return _saved(py, f"{code}.plot_scree()")


@rule("biplot", "biplot.psych", "fviz_pca_biplot", "fviz_pca", "autoplot", into=DELIVERIES)
@rule("fa.plot", "factor.plot", "fviz_pca_var", into=DELIVERIES)
def _plane(py: Translator, function: str, x: Expression, dots: Call) -> str:
    code, fit = py.both(x)
    is_biplot = function not in ("fa.plot", "factor.plot", "fviz_pca_var")
    method = "plot_biplot" if is_biplot else "plot_loadings"
    scores = fit.ind.coord if hasattr(fit, "ind") else getattr(fit, "scores", None)
    if not hasattr(fit, method) or fit.loadings.shape[1] < 2 or (is_biplot and scores is None):
        raise Untranslatable(function)
    named = dict(dots.pairs)
    if function == "autoplot" and (
        named.get("loadings") not in (TRUE, Symbol("T")) or "y" in named
    ):
        raise Untranslatable(function)
    axes = named.get("choices", named.get("axes"))
    given = options(
        dimensions=str(tuple(py.constant(axes))) if axes else None,
        labels="True" if is_biplot and is_labelled(pd.DataFrame(scores)) else None,
    )
    return _saved(py, f"{code}.{method}({given[2:]})")


@rule("scree", "VSS.scree", into=DELIVERIES)
def _scree_of_data(py: Translator, rx: Expression, dots: Call) -> str:
    """The components' eigenvalues. psych's `scree` can add those of a one-factor model."""
    code = py.frame(rx)[0]
    py.evaluate(fit := f"parity.principal({code}, rotate='none')")
    return _saved(py, f"{fit}.plot_scree()")


@rule("fa.diagram", into=DELIVERIES)
def _diagram(py: Translator, fa_results: Expression, dots: Call) -> str:
    code, fit = py.both(fa_results)
    if not hasattr(fit, "plot_diagram"):
        raise Untranslatable("fa.diagram")
    return _saved(py, f"{code}.plot_diagram()")


@rule("corrplot", "corrplot.mixed", "corPlot", "cor.plot", "ggcorrplot", into=DELIVERIES)
def _correlations(py: Translator, function: str, dots: Call) -> str:
    code, table = py.frame(dots.arguments[0])
    if not (is_symmetric(table) and np.allclose(np.diag(table), 1)):
        raise Untranslatable(function)
    return _saved(py, f"parity.cor_plot({code})")


@rule("as.dendrogram")
def _dendrogram(py: Translator, object: Expression, hang: Expression = NULL) -> str:
    return py.code(object)


@rule("plot", "fviz_dend", into=DELIVERIES)
def _plot(py: Translator, function: str, x: Expression, dots: Call) -> str:
    (code, value), (named, _) = py.both(x), dots.matched(("y", "...", *filter(None, dots.names)))
    if isinstance(value, Tree):
        return _saved(py, f"{code}.plot({py.code(named['k']) if 'k' in named else ''})")
    if isinstance(value, Components):
        return _scree(py, function, x, dots)
    is_plain = not named.keys() & {"y", "col", "type"}
    style = "o" if is_plain else _LINES.get(py.constant(named.get("type", NULL)))
    ys = py.code(named.get("y", x))
    if not style or np.ndim(value) != 1 or not (py.nested or py.top.program.hangs_on(ys, "call")):
        raise Untranslatable(function)
    # A curve, such as a scree plot drawn by hand.
    xs = code if "y" in named else f"range(1, len({code}) + 1)"
    if len(py.evaluate(xs)) != len(py.evaluate(ys)):
        raise Untranslatable(function)
    texts = {"xlab": "xlabel", "ylab": "ylabel", "main": "title"}
    labels = {
        texts[k]: py.code(v) for k, v in named.items() if k in texts and isinstance(v, Constant)
    }
    axes = f"plt.figure().add_subplot({options(**labels)[2:]})"
    drawn = f"{axes}.plot({xs}, {ys}, {style!r})"
    return _saved(py, f"{drawn}[0]") if py.top.device and not py.nested else drawn


@rule("barplot", into=DELIVERIES)
def _bars(py: Translator, height: Expression, dots: Call) -> str:
    code, value = py.pandas(height)
    if np.ndim(value) != 1 or not (py.nested or py.top.program.hangs_on(code, "call")):
        raise Untranslatable("barplot")
    return _saved(py, f"{code}.plot(kind='bar', ax=plt.figure(layout='constrained').add_subplot())")


@rule("+", into=DELIVERIES)
def _layered(py: Translator, first: Expression, layer: Expression) -> str:
    """A figure from factoextra, with ggplot2's titles and themes added."""
    is_style = isinstance(layer, Call) and layer.function.startswith(_STYLES)
    if not (is_style and isinstance(first, Call) and first.function in DELIVERIES):
        raise Untranslatable("ggplot")
    return DELIVERIES[first.function](py, first)


def is_delivery(statement: Call) -> bool:
    if statement.function == "+":
        layer = statement.arguments[-1]
        return isinstance(layer, Call) and layer.function.startswith((*_STYLES, "geom_", "facet_"))
    return statement.function in DELIVERIES


def file_name(path: str) -> str:
    """The script may have been written on Windows."""
    return PureWindowsPath(path).name


def _destination(py: Translator, file: Expression) -> str:
    """In the port's output folder, wherever R put it."""
    match file:
        case Call("file.path" | "here", (*_, last)):
            return _destination(py, last)
    if not py.nested and py.top.written:
        return f"OUTPUT / {literal(file_name(str(py.top.written[-1].path)))}"
    code, path = py.both(file)
    return f"OUTPUT / {code}" if file_name(path) == path else f"OUTPUT / Path({code}).name"


def _as_written(py: Translator, x: Expression, with_rows: bool) -> str:
    """R calls a vector `x`, and numbers rows and unnamed columns from 1."""
    if "write" in py.top.banned or not py.top.written:
        raise Untranslatable
    code, value = py.pandas(x)
    if isinstance(value, pd.Series):
        code += ".to_frame('x')"
    elif isinstance(value.columns, pd.RangeIndex):
        code = numbered_columns(code, "V")
    if with_rows and not is_labelled(value) and value.index.dtype.kind == "i":
        code += ".reset_index(drop=True)" if py.top.is_tibble(code) else ""
        code += ".rename(index=lambda _l_at: _l_at + 1)"
    return f"{code}.rename_axis(None)" if with_rows and value.index.name else code


@rule(*_SEPARATORS, into=DELIVERIES)
def _write(
    py: Translator, function: str, x: Expression, file: Expression = NULL, *, dots: Call
) -> str:
    is_base = function.startswith("write.")
    known = (
        "sep",
        "dec",
        "na",
        "row.names",
        "col.names",
        "col_names",
        "fileEncoding",
        "quote",
        "path",
    )
    given, rest = dots.matched(known)
    if rest.arguments or not all(dots.names):
        raise Untranslatable(function)
    settings = {name: py.constant(one) for name, one in given.items() if name != "path"}
    rows = settings.get("row.names", is_base)
    separator = (
        _SEPARATORS[function] if "csv" in function else settings.get("sep", _SEPARATORS[function])
    )
    header = settings.get("col.names", settings.get("col_names", True))
    missing = settings.get("na", "" if function == "fwrite" else "NA")
    encoding = "utf-8-sig" if function == "write_excel_csv" else settings.get("fileEncoding")
    how = options(
        sep=None if separator == "," else literal(separator),
        decimal="','" if function.endswith("2") or settings.get("dec") == "," else None,
        na_rep=literal(missing) if missing else None,
        index=None if rows else "False",
        header="False" if header is False else None,
        index_label="False" if function == "write.table" and rows and header is True else None,
        encoding=encoding and literal(encoding.lower()),
    )
    return f"{_as_written(py, x, rows)}.to_csv({_destination(py, given.get('path', file))}{how})"


@rule("write.xlsx", "write_xlsx", into=DELIVERIES)
def _write_workbook(
    py: Translator,
    x: Expression,
    file: Expression = NULL,
    path: Expression = NULL,
    rownames: Expression = FALSE,
) -> str:
    rows, name = py.constant(rownames), _destination(py, path if file == NULL else file)
    return f"{_as_written(py, x, rows)}.to_excel({name}{'' if rows else ', index=False'})"
