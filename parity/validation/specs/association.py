"""The measures of association of DescTools, and the correlation ratio from `lm`."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtri

from parity.stats.correlation import association
from parity.stats.correlation.categories import column, contingency_table
from parity.stats.correlation.intervals import Interval
from parity.validation.corpus.dataset import FEW_ROWS, Dataset
from parity.validation.corpus.grid import SWITCH, Grid
from parity.validation.specs.declaration import Arguments, Field, Procedure, Proof


def _estimate(found: float | Interval) -> float:
    return found.estimate if isinstance(found, Interval) else found


def _limits(found: float | Interval) -> list[float] | None:
    return [found.lwr_ci, found.upr_ci] if isinstance(found, Interval) else None


def _tau_a_residual(found: Interval, arguments: Arguments) -> float:
    """Apart from a term in 1/n², the variance is the jackknife's: that of the cases' own taus."""
    table = contingency_table(arguments["x"], arguments["y"], ordered=True)
    n, sizes, cells = table.sum(), table[table > 0], np.argwhere(table > 0)
    own = np.array([np.sign(cells - cell).prod(axis=1) @ sizes for cell in cells]) / (n - 1)
    spread = sizes @ (own - found.estimate) ** 2
    variance = 4 * (n - 2) / (n**2 * (n - 1)) * spread + 2 * (1 - found.estimate**2) / (n * (n - 1))
    reach = ndtri((1 + found.conf_level) / 2) * np.sqrt(variance)
    limits = np.clip(found.estimate + np.array([-reach, reach]), -1, 1)
    return float(np.abs(limits - [found.lwr_ci, found.upr_ci]).max())


def _transposed_residual(found: Interval, arguments: Arguments) -> float:
    """Tau-b is symmetric in x and y, so its interval must be."""
    table = contingency_table(arguments["x"], arguments["y"], ordered=True)
    turned = association.kendall_tau_b(table.T, None, found.conf_level, as_r=not found.deviations)
    return float(np.abs(np.asarray(turned) - np.asarray(found)).max())


_LIMITS = Field("limits", "closed_form", read=_limits)
_VALUE = Field("value", "closed_form", read=_estimate), _LIMITS
# Where a correction cancels exactly, the root would turn a rounding of 1e-17 into 3e-9.
_SQUARE = (Field("square", "closed_form", read=lambda found: _estimate(found) ** 2),)


def _columns(arguments: Arguments) -> Arguments:
    if arguments.get("y") is None:
        return {**arguments, "x": np.asarray(arguments["x"], dtype=float)}
    return {**arguments, **{name: column(arguments[name], name) for name in ("x", "y")}}


def _pair(kind: str, data: Dataset) -> Arguments | None:
    columns: pd.DataFrame = getattr(data, kind).head(FEW_ROWS)
    return {"x": columns.iloc[:, 0], "y": columns.iloc[:, -1]} if columns.shape[1] > 1 else None


def _counts(data: Dataset) -> Arguments | None:
    if data.grades.shape[1] < 2:
        return None
    return {"x": pd.crosstab(data.grades.iloc[:, 0], data.grades.iloc[:, 1])}


def _groups_and_numbers(data: Dataset) -> Arguments | None:
    if data.categories.empty:
        return None
    return {"x": data.categories.iloc[:, -1], "y": data.numbers.iloc[:, 0]}


def _interval(*literals: str, **axes: tuple[object, ...]) -> Grid:
    def given(data: Dataset) -> Arguments | None:
        pair = _pair("grades", data)
        return pair and {**pair, "conf_level": 0.95}

    return Grid(given, {"conf_level": (None, 0.8), **axes}, literals, "graded", view="interval")


_TABLE = Grid(_counts, view="table")
_ORDINAL = Grid(partial(_pair, "grades"), home="graded"), _TABLE, _interval()
_GAPS = Grid(partial(_pair, "categories"), {}, ("usena",), "survey", 0, "gaps")
_NOMINAL = (
    _TABLE,
    _GAPS,
    Grid(partial(_pair, "categories"), {}, ("direction",), "Cars93"),
    _interval("direction"),
)
_measure = partial(Procedure, scripts=("procedures/association.R",), to_r=_columns)

LAMBDA = _measure(association.goodman_kruskal_lambda, "DescTools::Lambda", _VALUE, _NOMINAL)
TAU = _measure(association.goodman_kruskal_tau, "DescTools::GoodmanKruskalTau", _VALUE, _NOMINAL)
GAMMA = _measure(
    association.goodman_kruskal_gamma, "DescTools::GoodmanKruskalGamma", _VALUE, _ORDINAL
)
TAU_A = _measure(
    association.kendall_tau_a,
    "DescTools::KendallTauA",
    _VALUE,
    _ORDINAL,
    proofs=(Proof("cells_for_cases", _tau_a_residual),),
)
TAU_B = _measure(
    association.kendall_tau_b,
    "DescTools::KendallTauB",
    _VALUE,
    _ORDINAL,
    proofs=(Proof("tau_b_variance", _transposed_residual),),
)
TAU_C = _measure(association.stuart_tau_c, "DescTools::StuartTauC", _VALUE, _ORDINAL)
CRAMER_V = _measure(
    association.cramer_v,
    "DescTools::CramerV",
    (*_SQUARE, _LIMITS),
    (
        _TABLE,
        _GAPS,
        Grid(partial(_pair, "categories"), {"correct": SWITCH}, home="Cars93"),
        _interval("method", correct=SWITCH),
    ),
)
CORRELATION_RATIO = _measure(
    association.correlation_ratio,
    "parity_correlation_ratio",
    _SQUARE,
    (Grid(_groups_and_numbers, {"correct": SWITCH}, home="iris"),),
)
