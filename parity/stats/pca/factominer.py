"""Principal components in the French manner, as the numbers of FactoMineR's `PCA`."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError, Refusal, warn
from parity.stats.conventions import r_conventions
from parity.stats.deviations import Departures, Deviation
from parity.stats.display import Block, Plots, Result
from parity.stats.factor.scores import matching_columns
from parity.stats.inputs import (
    Data,
    Floats,
    as_series,
    check_count,
    check_flags,
    numeric_frame,
    quoted,
)
from parity.stats.numerics.linalg import singular_axes
from parity.stats.rotation.orientation import numbered, signs


@dataclass(frozen=True, eq=False)
class Cloud:
    """Variables, rows or categories on the components. What does not apply to them is None.

    Attributes
    ----------
    coord, cos2 : DataFrame
        Their coordinates, and the share of each one's squared length that a component shows.
    contrib : DataFrame or None
        The percentage of each component's variance that is due to each.
    cor : DataFrame or None
        The correlations of variables with the components.
    dist : Series or None
        The distance of rows and categories from the centre.
    v_test, eta2 : DataFrame or None
        Each category's mean as a normal deviate, and each factor's squared correlation ratio.
    """

    coord: pd.DataFrame
    cos2: pd.DataFrame
    contrib: pd.DataFrame | None = None
    cor: pd.DataFrame | None = None
    dist: "pd.Series[float] | None" = None
    v_test: pd.DataFrame | None = None
    eta2: pd.DataFrame | None = None


@dataclass(frozen=True, repr=False, eq=False)
class FactoMineRPca(Result, Plots):
    """Components "Dim.1", "Dim.2"..., with variances that divide by n.

    Attributes
    ----------
    eig : DataFrame
        Every eigenvalue, its percentage of the variance, and the cumulative percentage.
    var, ind : Cloud
        The active variables and rows: `coord`, `cos2`, `contrib`, and `cor` or `dist`.
    ind_sup, quanti_sup, quali_sup : Cloud or None
        The supplementary rows, variables and categories, which did not shape the components.
    center, scale, col_w : Series
        What is taken from each active variable, what it is then divided by, and its weight.
    weights : DataFrame
        The coordinates of rows are ``(rows - center) / scale @ weights``.
    deviations : tuple of Deviation
        Each way in which the result may differ from R's, unless `as_r` was set.

    Examples
    --------
    >>> import parity
    >>> fit = parity.factominer_pca({"a": [1, 2, 4, 5], "b": [2, 1, 5, 4]})
    >>> fit.var.contrib["Dim.1"].round().tolist()
    [50.0, 50.0]
    """

    eig: pd.DataFrame
    var: Cloud
    ind: Cloud
    ind_sup: Cloud | None
    quanti_sup: Cloud | None
    quali_sup: Cloud | None
    center: "pd.Series[float]"
    scale: "pd.Series[float]"
    col_w: "pd.Series[float]"
    weights: pd.DataFrame
    deviations: tuple[Deviation, ...]

    def predict(self, newdata: Data) -> Cloud:
        """Place new rows on the components, by the means and spreads of the active rows.

        Parameters
        ----------
        newdata : DataFrame or array
            A table's columns are matched by name, an array's by position.

        Returns
        -------
        Cloud
            `coord`, `cos2` and `dist`. They are NaN for an incomplete row.
        """
        rows = matching_columns(newdata, self.weights.index, "newdata")
        return Cloud(**_points((rows - self.center) / self.scale, self.weights, self.col_w))

    @property
    def loadings(self) -> pd.DataFrame:
        """The same as `var.coord`."""
        return self.var.coord

    def _plotted(self) -> tuple["pd.Series[float]", pd.DataFrame, pd.DataFrame | None]:
        return self.eig["eigenvalue"], self.var.coord, self.ind.coord

    def _blocks(self) -> Iterable[Block]:
        yield f"Principal components of {len(self.ind.coord):,} rows"
        yield from (self.eig, "Coordinates of the variables", self.var.coord)
        yield from (f"Differs from R: {deviation}." for deviation in self.deviations)


@r_conventions(display_only=("graph", "axes"))
def factominer_pca(
    x: Data,
    scale_unit: bool = True,
    ncp: int = 5,
    ind_sup: Any = None,
    quanti_sup: Any = None,
    quali_sup: Any = None,
    row_w: Data | None = None,
    col_w: Data | None = None,
    *,
    as_r: bool = False,
) -> FactoMineRPca:
    """Find principal components, with contributions and squared cosines, as FactoMineR's ``PCA``.

    Parameters
    ----------
    x : DataFrame or array
        The rows. As in R, a missing value is replaced by its column's mean, with a warning.
    scale_unit : bool, default True
        Standardise the variables.
    ncp : int, default 5
        The most components to give coordinates on.
    ind_sup, quanti_sup, quali_sup : list, optional
        Supplementary rows, numeric columns and categorical columns. Give their names or, as in R,
        their positions counted from 1.
    row_w, col_w : Series or array, optional
        The weights of the active rows and columns. A Series is matched by label.
    as_r : bool, default False
        Only empties `deviations`: where R fails here, its number is rounding noise.

    Returns
    -------
    FactoMineRPca
        `eig`, `var` and `ind`, and the supplementary `ind_sup`, `quanti_sup` and `quali_sup`.

    References
    ----------
    Lê, S., Josse, J. and Husson, F. (2008). FactoMineR: an R package for multivariate analysis.
    Journal of Statistical Software, 25(1), 1-18.

    Examples
    --------
    >>> import parity
    >>> parity.factominer_pca({"a": [1, 2, 4, 5], "b": [2, 1, 5, 4]}).eig["eigenvalue"].round(2)
    comp 1    1.8
    comp 2    0.2
    Name: eigenvalue, dtype: float64
    """
    check_flags(scale_unit=scale_unit, as_r=as_r)
    table = x if isinstance(x, pd.DataFrame) else numeric_frame(x)
    aside = picked("ind_sup", ind_sup, table.index)
    extra = picked("quanti_sup", quanti_sup, table.columns)
    factors = picked("quali_sup", quali_sup, table.columns)
    numbers = _filled(numeric_frame(table.loc[:, ~factors]))
    active = numbers.loc[~aside, ~extra[~factors]]
    if len(active) < 2 or active.empty:
        raise Refusal("Fewer than two active rows, or no column, are left.", "too_few_rows")
    weights, metric = row_weights(row_w, active.index), row_weights(col_w, active.columns, "col_w")
    people, weights = weights.sum(), weights / weights.sum()

    center, scale = _center_and_scale(numbers.loc[~aside], weights, scale_unit)
    z, departures = (numbers - center) / scale, Departures(as_r)
    if ((center != 0) & ~z.loc[~aside].any()).any():
        departures.note(Deviation("constant_component", None, noise=True))
    rows = z.loc[~aside, active.columns]
    weighted = rows.to_numpy() * np.sqrt(weights)[:, None] * np.sqrt(metric)
    roots, axes = singular_axes(weighted)
    values = roots[: len(rows) - 1] ** 2
    count = min(check_count("ncp", ncp), len(values))
    axes = axes[:count].T * signs(axes[:count].T)
    projection = pd.DataFrame(
        axes * np.sqrt(metric)[:, None], rows.columns, numbered("Dim.", count)
    )

    col_weights = pd.Series(metric, rows.columns)
    points = partial(_points, projection=projection, metric=col_weights)

    def arrows(cloud: pd.DataFrame) -> dict[str, Any]:
        coord = cloud.T @ (ind["coord"].to_numpy() * weights[:, None] / roots[:count])
        coord.columns = projection.columns
        cor = coord.div(np.sqrt(weights @ cloud.to_numpy() ** 2), axis=0)
        return {"coord": coord, "cos2": cor**2, "cor": cor}

    ind, kept = points(rows), values[:count]
    var = arrows(rows)
    categories = None
    if factors.any():
        centres, shares, owner = _categories(table.loc[~aside, factors], rows, weights)
        means = points(centres)
        cases = len(rows) if row_w is None or people <= 1 else people
        errors = np.sqrt(np.outer((1 - shares) / (shares * (cases - 1)), kept))
        eta2 = (means["coord"] ** 2 * shares[:, None] / kept).groupby(owner, sort=False).sum()
        categories = Cloud(**means, v_test=means["coord"] / errors, eta2=eta2)
    percent = 100 * values / values.sum()
    eig = {"eigenvalue": values, "percentage of variance": percent}
    eig["cumulative percentage of variance"] = percent.cumsum()
    return FactoMineRPca(
        pd.DataFrame(eig, numbered("comp ", len(values))),
        Cloud(**var, contrib=100 * var["coord"] ** 2 * metric[:, None] / kept),
        Cloud(**ind, contrib=100 * ind["coord"] ** 2 * weights[:, None] / kept),
        Cloud(**points(z.loc[aside, rows.columns])) if aside.any() else None,
        Cloud(**arrows(z.loc[~aside, table.columns[extra]])) if extra.any() else None,
        categories,
        center[rows.columns],
        scale[rows.columns],
        col_weights,
        projection,
        departures.found,
    )


def _points(
    cloud: pd.DataFrame, projection: pd.DataFrame, metric: "pd.Series[float]"
) -> dict[str, Any]:
    coord, lengths = cloud @ projection, cloud**2 @ metric
    return {"coord": coord, "cos2": (coord**2).div(lengths, axis=0), "dist": np.sqrt(lengths)}


def picked(name: str, given: Any, labels: "pd.Index[Any]") -> "np.typing.NDArray[np.bool_]":
    """Which rows or columns are meant: whole numbers count from 1, and anything else is a label."""
    chosen = np.zeros(len(labels), dtype=bool)
    for one in [] if given is None else np.ravel(np.array(given, dtype=object)):
        counted = isinstance(one, int | float | np.number) and not isinstance(one, bool)
        found = np.arange(1, len(labels) + 1) == one if counted else labels == one
        if not found.any():
            raise InputError(
                f"{name} holds {quoted(one)}. Give names, or positions from 1 to {len(labels)}."
            )
        chosen |= found
    return chosen


def row_weights(given: Data | None, labels: "pd.Index[Any]", name: str = "row_w") -> Floats:
    if given is None:
        return np.ones(len(labels))
    given = as_series(given)
    if isinstance(given, pd.Series) and not given.index.equals(labels):
        if given.index.is_unique and labels.isin(given.index).all():
            given = given.loc[labels]
        elif not isinstance(given.index, pd.RangeIndex):
            raise InputError(f"The labels of {name} are not the table's. Give a list, in order.")
    weights = numeric_frame(given).to_numpy().ravel()
    if len(weights) != len(labels) or not (weights > 0).all():
        raise InputError(f"{name} is not valid. Give {len(labels)} weights above 0.")
    return weights


def _filled(numbers: pd.DataFrame) -> pd.DataFrame:
    if (empty := numbers.isna().all()).any():
        raise Refusal(f"Column {quoted(empty.idxmax())} is empty. Drop it.", "missing_values")
    if missing := int(numbers.isna().to_numpy().sum()):
        said = f"{missing:,} missing values were replaced by their columns' means."
        warn(said, stacklevel=4)
    return numbers.fillna(numbers.mean()) if missing else numbers


def _center_and_scale(
    rows: pd.DataFrame, weights: Floats, scale: bool
) -> tuple["pd.Series[float]", "pd.Series[float]"]:
    """Such that a constant column becomes zeros."""
    values = rows.to_numpy()
    constant = np.ptp(values, axis=0) == 0
    center = np.where(constant, values[0], weights @ values)
    spreads = np.where(constant | (not scale), 1, np.sqrt(weights @ (values - center) ** 2))
    return pd.Series(center, rows.columns), pd.Series(spreads, rows.columns)


def _categories(
    factors: pd.DataFrame, rows: pd.DataFrame, weights: Floats
) -> tuple[pd.DataFrame, Floats, Any]:
    """Each category's mean row, its share of the weight, and its factor."""
    members = pd.concat(
        {
            name: pd.get_dummies(column, dummy_na=column.hasnans, dtype=float).loc[
                :, lambda d: d.any()
            ]
            for name, column in factors.reset_index(drop=True).items()
        },
        axis=1,
    )
    owner, levels = (members.columns.get_level_values(level) for level in (0, 1))
    names = pd.Index(map(str, levels))
    clash = owner.isin(owner[names.duplicated(keep=False)])
    names = names.where(~clash, owner.astype("str") + "_" + names)
    shares = weights @ members.to_numpy()
    centres = members.to_numpy().T * weights @ rows.to_numpy() / shares[:, None]
    return pd.DataFrame(centres, names, rows.columns), shares, owner.to_numpy()
