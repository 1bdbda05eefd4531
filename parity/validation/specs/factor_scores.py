"""`psych::factor.scores`, and `predict` for each class of fit."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.stats.factor.fa import fa
from parity.stats.factor.factor_scores import (
    FactorScores,
    factor_scores,
    predict,
    read_solution,
    read_variables,
)
from parity.stats.factor.scores import matching_columns
from parity.stats.numerics.linalg import largest_difference
from parity.stats.pca.components import Components, Prcomp, prcomp, princomp
from parity.stats.pca.factominer import FactoMineRPca
from parity.stats.pca.principal import principal
from parity.validation.corpus.dataset import PLACES, Dataset
from parity.validation.corpus.grid import Grid
from parity.validation.specs import factor_model as shared
from parity.validation.specs.declaration import Arguments, Field, Procedure, Proof, whole
from parity.validation.specs.fa import OLDER_DETERMINACY, r2_residual


def _as_matrices(arguments: Arguments) -> Arguments:
    """R reads the variables by position."""
    loadings, phi = read_solution(arguments["f"], arguments.get("phi"), arguments["x"])
    found = {**arguments, "f": loadings, "phi": phi}
    for name in ("x", "rho"):
        if found.get(name) is not None:
            matrix, rows = read_variables(found[name], loadings.index, name)
            found[name] = matrix if rows is None else rows
    return found


def _weights_residual(found: FactorScores, arguments: Arguments) -> float:
    """The identity that defines each kind of score."""
    given = _as_matrices(arguments)
    weights, loadings = found.weights.to_numpy(), given["f"].to_numpy()
    source = given["x"] if given["rho"] is None else given["rho"]
    matrix = read_variables(source, given["f"].index, "x")[0].to_numpy()
    identity = np.eye(weights.shape[1])
    phi = identity if given["phi"] is None else given["phi"].to_numpy()
    size = max(1.0, float(np.abs(weights).sum(axis=0).max() ** 2))
    if (method := arguments["method"]) in ("Harman", "Bartlett"):
        return largest_difference(weights.T @ loadings, identity) / size
    if method in ("Anderson", "tenBerge"):
        wanted = phi if method == "tenBerge" else identity
        return largest_difference(weights.T @ matrix @ weights, wanted) / size
    return largest_difference(matrix @ matrix @ weights, matrix @ loadings @ phi) / size


def _determinacy_residual(found: FactorScores, arguments: Arguments) -> float:
    given = _as_matrices(arguments)
    return r2_residual(found.r2, given["f"], given["phi"])


def _solved(data: Dataset, factors: int | None = None) -> Arguments:
    fit = fa(data.correlation, factors or data.factors, fm="pa", rotate="promax")
    oblique = {} if fit.phi is None else {"phi": fit.phi.round(PLACES)}
    return {**data.rows_or_correlation("x"), "f": fit.loadings.round(PLACES), **oblique}


def _ranked(data: Dataset) -> Arguments:
    return {**_solved(data), "rho": data.numbers.corr("spearman").round(PLACES)}


FACTOR_SCORES = Procedure(
    factor_scores,
    "psych::factor.scores",
    fields=(
        Field("scores", "closed_form", scale="field", inverts=True, per_case=True),
        Field("weights", "closed_form", scale="field", inverts=True),
        Field("r_scores", "closed_form", inverts=True),
        Field("r2", "closed_form", inverts=True),
    ),
    proofs=(
        Proof("harman_weights", _weights_residual),
        Proof("singular_weights", _weights_residual),
        Proof("one_factor_scaling", _weights_residual, overcomes="out_of_range"),
        Proof("oblique_determinacy", _determinacy_residual),
    ),
    old_faults=(replace(OLDER_DETERMINACY, when=lambda _: True),),
    refusals={"out_of_range": r"non-conformable arguments"},
    scripts=(*shared.SCRIPTS, "procedures/fa.R", "procedures/factor_scores.R"),
    to_r=_as_matrices,
    noun="scored",
    cases=(
        *(
            Grid(_solved, {"grice": (True,)}, ("method",), home, 0)
            for home in ("gaps", "Thurstone")
        ),
        Grid(lambda data: {**_solved(data), "missing": True}, {}, ("impute",), "gaps", 0),
        Grid(_solved, {"impute": ("mean",)}, (), "gaps", 0),
        Grid(partial(_solved, factors=1), {}, ("method",), "attitude", 0, "one_factor"),
        Grid(_ranked, home="attitude", draws=0, view="given_matrix"),
    ),
)


def _as_list(arguments: Arguments) -> Arguments:
    """The parts of a fit that R's method reads, with the class that picks the method."""
    fit = arguments["object"]
    parts: dict[str, Any]
    if isinstance(fit, FactoMineRPca):
        raise InputError("Check factominer_pca instead, whose comparison includes its predictions.")
    if isinstance(fit, Components):
        kind = "prcomp" if isinstance(fit, Prcomp) else "princomp"
        parts = {"weights": fit.loadings, "center": fit.center, "scale": fit.scale, "class": kind}
    else:
        parts = {"weights": fit.weights, "class": ["psych", "fa"]}
    names = (name for name in ("data", "newdata", "old_data") if arguments.get(name) is not None)
    tables = {name: matching_columns(arguments[name], fit.loadings.index, name) for name in names}
    return {**arguments, **tables, "object": parts}


def _held_out(
    method: Callable[[pd.DataFrame], Any], name: str = "data", *, old: bool = False
) -> Callable[[Dataset], Arguments]:
    def given(data: Dataset) -> Arguments:
        first, rest = data.numbers.iloc[::2].dropna(), data.numbers.iloc[1::2]
        return {"object": method(first), name: rest} | ({"old_data": first} if old else {})

    return given


_two = partial(principal, nfactors=2)

PREDICT = Procedure(
    predict,
    "psych::predict.psych",
    fields=(Field("scores", "closed_form", scale="field", per_case=True, read=whole),),
    scripts=("procedures/components.R",),
    to_r=_as_list,
    noun="scores",
    not_offered={"options": "It is for psych's bestScales alone."},
    cases=(
        Grid(_held_out(_two), {}, ("impute",), "gaps", 0, "principal"),
        Grid(lambda data: {**_held_out(_two)(data), "missing": True}, {}, ("impute",), "gaps", 0),
        Grid(_held_out(partial(fa, nfactors=2), old=True), {}, ("impute",), "gaps", 0, "fa"),
        Grid(
            _held_out(partial(prcomp, scale=True), "newdata"), home="gaps", draws=0, view="prcomp"
        ),
        Grid(_held_out(princomp, "newdata"), home="USArrests", draws=0, view="princomp"),
    ),
)
