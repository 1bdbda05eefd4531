"""The figures that R draws by a function of their own, and not by a method of a result."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.stats.cluster.hclust import hclust
from parity.stats.conventions import r_conventions
from parity.stats.correlation.cor import cor
from parity.stats.correlation.matrices import is_matrix
from parity.stats.display import Result
from parity.stats.inputs import (
    Data,
    check_count,
    check_flags,
    check_number,
    numeric_frame,
    square_by_name,
)
from parity.stats.matrix_algebra import cov2cor
from parity.stats.pca.components import Components
from parity.stats.pca.factominer import picked
from parity.stats.pca.principal import Principal
from parity.stats.reliability.omega import Omega
from parity.stats.rotation.functions import read_loadings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Labels = Sequence[str] | Mapping[Any, str] | pd.Series


@r_conventions(
    display_only=("errors", "g", "e.size", "rsize", "side", "cex", "l.cex", "marg", "adj", "ic")
)
def fa_diagram(
    fa_results: Result | Data,
    phi: Data | None = None,
    *,
    sort: bool = True,
    labels: Labels | None = None,
    cut: float = 0.3,
    simple: bool = True,
    digits: int = 2,
    main: str = "",
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw a solution as a path diagram, like psych's ``fa.diagram``.

    Parameters
    ----------
    fa_results : result, DataFrame or array
        A fit, a rotation or a matrix of loadings. That of `omega` is drawn with its general factor,
        by `cut` alone.
    phi : DataFrame or array, optional
        The factor correlations; by default the fit's.
    sort : bool, default True
        Group the variables by the factor that they load most on.
    labels : list, dict or Series, optional
        Words to show for the variables: one for each in their order, or any of them by name.
    cut : float, default 0.3
        Smaller loadings and correlations get no path.
    simple : bool, default True
        Draw only each variable's largest loading.
    digits : int, default 2
        The decimals on the paths.
    main : str, optional
        A title.
    ax : Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    Axes
        The drawing. Negative paths are dashed.

    References
    ----------
    Wright, S. (1934). The method of path coefficients. Annals of Mathematical Statistics, 5,
    161-215.

    Examples
    --------
    >>> import parity
    >>> x = parity.demo_table().iloc[:, [3, 5, 8, 18, 20, 21]]
    >>> parity.fa_diagram(parity.fa(x, 2)).figure.savefig("paths.png")
    """
    from parity.plots.diagram import path_diagram

    check_flags(sort=sort, simple=simple)
    check_number("cut", cut, 0)
    if isinstance(fa_results, Omega):
        names = _labelled(fa_results.loadings, labels).index
        shown = replace(fa_results, key=fa_results.key.set_axis(names))
        return _titled(shown.plot_diagram(ax, cut), main)
    loadings = _labelled(read_loadings(fa_results), labels)
    if phi is None and isinstance(fa_results, Result):
        phi = getattr(fa_results, "phi", None)
    drawn = path_diagram(
        loadings,
        None if phi is None else cov2cor(square_by_name("phi", phi, loadings.columns)),
        cut=cut,
        simple=simple,
        sort=sort,
        components=isinstance(fa_results, Principal | Components),
        digits=check_count("digits", digits, 0),
        ax=ax,
    )
    return _titled(drawn, main)


@r_conventions(
    display_only=(
        *("numbers", "colors", "n", "zlim", "show.legend", "n.legend", "keep.par", "digits"),
        *("trailing", "cuts", "scale", "cex", "MAR", "upper", "diag", "symmetric", "stars"),
        *("adjust", "xaxis", "xlas", "ylas", "ysrt", "xsrt", "gr", "alpha", "min.length", "n.obs"),
    )
)
def cor_plot(
    r: Data,
    *,
    labels: Labels | None = None,
    select: Any = None,
    sort: bool = False,
    main: str = "",
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw correlations as a heat map, like psych's ``corPlot``.

    Parameters
    ----------
    r : DataFrame or array
        Raw data, which are correlated pairwise, or a correlation or covariance matrix.
    labels : list, dict or Series, optional
        Words to show for the variables: one for each in their order, or any of them by name.
    select : list, optional
        The variables to show, by name or by position counted from 1.
    sort : bool, default False
        Put like variables together, by average linkage on 1 - abs(r).
    main : str, optional
        A title.
    ax : Axes, optional
        Where to draw; by default on a new figure.

    Returns
    -------
    Axes
        The drawing. The numbers are printed where they fit.

    References
    ----------
    Friendly, M. (2002). Corrgrams: exploratory displays for correlation matrices. The American
    Statistician, 56, 316-324.

    Examples
    --------
    >>> import parity
    >>> x = parity.demo_table().iloc[:, [3, 18, 5, 20, 8, 21]]
    >>> parity.cor_plot(x, sort=True).figure.savefig("correlations.png")
    """
    from parity.plots.heatmaps import correlation_heatmap

    check_flags(sort=sort)
    frame = numeric_frame(r)
    matrix = cov2cor(frame) if is_matrix(frame) else cor(frame, use="pairwise")
    shown = np.full(len(matrix), True) if select is None else picked("select", select, matrix.index)
    if not shown.any():
        raise InputError("select is empty. Name the variables to show, or leave it out.")
    matrix = _labelled(matrix, labels).loc[shown, shown]
    matrix.columns = matrix.index
    if sort and len(matrix) > 1:
        apart = np.tril(1 - matrix.abs().fillna(0).to_numpy(), -1)
        order = hclust(apart, "average").order - 1
        matrix = matrix.iloc[order, order]
    return _titled(correlation_heatmap(matrix, ax=ax), main)


def _labelled(table: pd.DataFrame, labels: Labels | None) -> pd.DataFrame:
    """With the labels in place of its rows' names."""
    if labels is None:
        return table
    if isinstance(labels, pd.Series) and isinstance(labels.index, pd.RangeIndex):
        labels = labels.tolist()
    if isinstance(labels, Mapping | pd.Series):
        words = dict(labels.items())
        if table.index.isin(list(words)).any():
            return table.rename(index=words)
    elif np.shape(labels) == (len(table),):
        return table.set_axis(list(map(str, labels)))
    raise InputError(
        f"labels does not fit the {len(table)} variables. Give a list with one for each, or a "
        "dict by their names."
    )


def _titled(ax: "Axes", title: str) -> "Axes":
    from parity.plots.lettering import Lettering

    if title:
        lettering = Lettering.of([title])
        ax.set_title(lettering.printable(title), **lettering.style(10))
    return ax
