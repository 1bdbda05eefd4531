"""`stats::factanal`."""

from typing import get_args

import numpy as np

from parity.stats.factor.factanal import factanal
from parity.stats.rotation.rotate import Usual
from parity.validation.corpus.dataset import Dataset
from parity.validation.corpus.grid import SELDOM, Grid
from parity.validation.specs import factor_model as shared
from parity.validation.specs.declaration import Arguments, Field, OldFault, Procedure, Proof
from parity.validation.specs.polychoric import by_position
from parity.validation.specs.rotation import (
    COLLAPSED,
    NEVER_STARTED,
    OLDER_STEPS,
    VARIMAX_PROOF,
    model_cases,
)


def _model(data: Dataset) -> Arguments:
    if data.has_complete_rows:
        return {"x": data.complete, "factors": shared.identified(data)}
    matrix = data.numbers if data.is_matrix else data.correlation
    return {"covmat": matrix, "n_obs": data.n, "factors": shared.identified(data)}


def _started(data: Dataset) -> Arguments:
    return {**_model(data), "start": np.full((data.numbers.shape[1], 1), 0.5)}


_SEARCH = {"lower": (None, 0.05), "maxit": (None, 1000), "nstart": (None, 3)}

FACTANAL = Procedure(
    factanal,
    "stats::factanal",
    fields=(*shared.solution_fields("optimiser"), Field("uniquenesses", "optimiser")),
    steps=(shared.projection_step("rotation"),),
    anchor="loadings",
    reverse=("x", "covmat"),
    proofs=(
        VARIMAX_PROOF,
        COLLAPSED,
        NEVER_STARTED,
        Proof(
            "optimiser_gave_up", shared.likelihood_residual, "optimiser", overcomes="no_convergence"
        ),
        Proof("scores_without_phi", shared.regression_residual),
        Proof("singular_suitability", refuses="singular"),
    ),
    corrects_listed=True,
    old_way=OLDER_STEPS,
    old_faults=(
        OldFault(
            "unsorted_factor_correlations",
            "R",
            (4, 5, 1),
            when=lambda arguments: arguments["rotation"] != "none",
        ),
    ),
    refusals={
        "constant": r"non-finite value supplied by optim",
        "missing_values": r"must contain finite values only",
        "singular": r"finite values? (of|supplied)|infinite or missing values|unable to optimize"
        r"|must be square|Cluster structure produces",
    },
    scripts=(*shared.SCRIPTS, "procedures/factanal.R"),
    noun="factors",
    to_r=by_position,
    not_offered=shared.NO_FORMULA,
    cases=(
        Grid(
            _model,
            {"normalize": SELDOM, "scores": shared.USUAL_SCORES, "rotation": get_args(Usual)},
            (),
            "mtcars",
            3,
        ),
        Grid(_model, {"factors": (1, 2, 4, 7)}, home="mtcars", draws=0),
        Grid(lambda data: {**_model(data), "seed": 1}, _SEARCH, home="Reise", draws=0),
        Grid(_model, {"scores": ("Harman",)}, home="mtcars", draws=0),
        *shared.chosen_rows(factors=2, scores="regression"),
        Grid(_started, home="Thurstone", draws=0, view="given_start"),
        shared.oblique(_model, "rotation"),
        *model_cases(_model, "rotation", {"eps": (1e-7,)}),
    ),
)
