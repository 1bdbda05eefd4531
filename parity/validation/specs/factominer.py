"""`FactoMineR::PCA`."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from parity.stats.inputs import numeric_frame
from parity.stats.pca.factominer import Cloud, FactoMineRPca, factominer_pca, picked, row_weights
from parity.validation.corpus.dataset import FEW_ROWS, Dataset
from parity.validation.corpus.grid import SELDOM, Grid
from parity.validation.specs.declaration import Arguments, Field, Procedure, Proof

_SIGNED = ("coord", "cor", "v_test")
_PARTS = {
    "var": ("coord", "cor", "cos2", "contrib"),
    "ind": ("coord", "cos2", "contrib", "dist"),
    "ind_sup": ("coord", "cos2", "dist"),
    "predicted": ("coord", "cos2", "dist"),
    "quanti_sup": ("coord", "cor", "cos2"),
    "quali_sup": ("coord", "cos2", "v_test", "dist", "eta2"),
}
_APART = 1e-5


def _predicted(fit: FactoMineRPca) -> Cloud:
    """Three made-up rows within a unit of the centre, as the script makes them."""
    offsets = np.cos(np.outer([1, 2, 3], np.arange(1, len(fit.center) + 1)))
    return fit.predict(fit.center.to_numpy() + offsets * fit.scale.to_numpy())


def _read(cloud: str, part: str) -> Callable[[FactoMineRPca], object]:
    """Only up to the first component whose direction rounding decides: a tied or an empty one."""

    def read(fit: FactoMineRPca) -> object:
        table = getattr(
            _predicted(fit) if cloud == "predicted" else getattr(fit, cloud), part, None
        )
        if table is None or part == "dist":
            return None if table is None else table.to_numpy()
        values = fit.eig["eigenvalue"].to_numpy()
        firm = int(np.cumprod(-np.diff(values, append=0) > _APART * values[0]).sum())
        table = (
            table.iloc[:, :firm] if cloud == "var" else table.iloc[:, :firm].reset_index(drop=True)
        )
        return table if firm else None

    return read


def _by_position(arguments: Arguments) -> Arguments:
    x = (
        arguments["x"]
        if isinstance(arguments["x"], pd.DataFrame)
        else numeric_frame(arguments["x"])
    )
    axes = {"ind_sup": x.index, "quanti_sup": x.columns, "quali_sup": x.columns}
    chosen = {name: picked(name, arguments.get(name), axis) for name, axis in axes.items()}
    given = {name: (np.flatnonzero(one) + 1).tolist() or None for name, one in chosen.items()}
    columns = x.columns[~(chosen["quanti_sup"] | chosen["quali_sup"])]
    weights = {
        name: row_weights(arguments[name], labels, name)
        for name, labels in (("row_w", x.index[~chosen["ind_sup"]]), ("col_w", columns))
        if arguments.get(name) is not None
    }
    return {**arguments, "x": x, **given, **weights}


def _constant_residual(fit: FactoMineRPca, arguments: Arguments) -> float:
    """The eigenvalues sum to the weighted variances, of which a constant column has none."""
    given = _by_position(arguments)
    x = numeric_frame(given["x"][fit.center.index])
    rows = x.fillna(x.mean()).iloc[~picked("ind_sup", given["ind_sup"], x.index)]
    spreads = np.average(((rows - fit.center) / fit.scale) ** 2, 0, given["row_w"])
    total = (spreads * (rows.nunique() > 1)) @ fit.col_w
    return float(abs(fit.eig["eigenvalue"].sum() - total) / (total or 1))


def _rows(data: Dataset) -> Arguments | None:
    return None if data.is_matrix else {"x": data.numbers.head(FEW_ROWS)}


def _supplemented(data: Dataset) -> Arguments:
    x = data.numbers.iloc[:, :7].join(data.table[["Type", "Origin"]])
    return {"x": x, "ind_sup": (1, 2, 3), "quanti_sup": (1, 2), "quali_sup": (8, 9)}


def _weighted(data: Dataset) -> Arguments:
    given = _supplemented(data)
    return {**given, "row_w": 1.0 + np.arange(len(given["x"]) - 3) % 4, "col_w": np.arange(1.0, 6)}


FACTOMINER_PCA = Procedure(
    factominer_pca,
    "FactoMineR::PCA",
    fields=(
        Field("eig", "closed_form", scale="field"),
        *(
            Field(
                f"{cloud}_{part}",
                "closed_form",
                "structure" if part in _SIGNED else None,
                "field",
                inverts=True,
                per_case=cloud != "var" and cloud != "quanti_sup",
                read=_read(cloud, part),
            )
            for cloud, parts in _PARTS.items()
            for part in parts
        ),
    ),
    cases=(
        Grid(_rows, {"scale_unit": SELDOM, "ncp": (None, 2, 30)}, home="USArrests"),
        Grid(_supplemented, {"scale_unit": (False,)}, home="Cars93", draws=0),
        Grid(_weighted, home="Cars93", draws=0, view="weighted"),
        Grid(
            lambda data: {"x": data.numbers.assign(k=1)}, home="attitude", draws=0, view="constant"
        ),
    ),
    proofs=(Proof("constant_component", _constant_residual),),
    anchor="var_coord",
    sign_rule="none",  # With ncp = 1, R keeps whatever sign its SVD gave.
    scripts=("procedures/factominer.R",),
    to_r=_by_position,
    noun="components",
)
