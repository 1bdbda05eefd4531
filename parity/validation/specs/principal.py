"""`psych::principal`."""

from typing import get_args

import numpy as np

from parity.stats.deviations import Departures
from parity.stats.factor.sample import read_sample
from parity.stats.pca.principal import Principal, principal
from parity.stats.rotation.rotate import Usual
from parity.validation.corpus.dataset import Dataset
from parity.validation.corpus.grid import SELDOM, SWITCH, Grid
from parity.validation.specs import factor_model as shared
from parity.validation.specs.declaration import Arguments, Field, OldFault, Procedure, Proof
from parity.validation.specs.polychoric import by_position
from parity.validation.specs.rotation import OLDER_STEPS, model_cases


def _components(data: Dataset) -> Arguments:
    return {**data.sample(), "nfactors": data.factors}


def _variances_residual(fit: Principal, arguments: Arguments) -> float:
    """The matrix that was analysed has the variables' own variances, as under `cor="cov"`."""
    named = {name: arguments[name] for name in ("use", "weight")}
    variances = read_sample(
        arguments["r"],
        None,
        cor="cov",
        covar=False,
        correct=0,
        departures=Departures(False),
        **named,
    ).matrix.diagonal()
    return float(np.abs(fit.correlation.to_numpy().diagonal() / variances - 1).max())


def _determinacy_residual(fit: Principal, _: Arguments) -> float:
    """R² is Sᵀ C⁻¹ S for the structure S, and the eigenvalues give C⁻¹ S with no inverse."""
    if fit.r2 is None:
        return 1.0
    axes = fit.unrotated.to_numpy()
    turn = np.linalg.lstsq(axes, fit.structure)[0]
    solved = axes / fit.values.to_numpy()[: axes.shape[1]] @ turn
    return float(np.abs((fit.structure * solved).sum() - fit.r2).max())


_MISSING = {"missing": SWITCH, "scores": SELDOM}

PRINCIPAL = Procedure(
    principal,
    "psych::principal",
    fields=(*shared.psych_fields("closed_form"), Field("r2", "closed_form", "rows", inverts=True)),
    steps=(shared.projection_step("rotate"), shared.POLYCHORIC_STEP),
    anchor="loadings",
    eigenvalues=lambda arguments: "values" if arguments["rotate"] == "none" else None,
    reverse=("r",),
    proofs=(
        *shared.PSYCH_PROOFS,
        Proof("singular_weights", shared.regression_residual),
        Proof("covariances_ignored", _variances_residual),
        Proof("unit_variances", shared.smoothed_residual),
        Proof("component_determinacy", _determinacy_residual),
    ),
    corrects_listed=True,
    old_way=OLDER_STEPS,
    old_faults=(
        *shared.PSYCH_OLD_FAULTS,
        OldFault("older_determinacy", "psych", (2, 6)),
        shared.UNWEIGHTED_COVARIANCES,
    ),
    refusals=shared.PSYCH_REFUSALS,
    scripts=(*shared.SCRIPTS, "procedures/principal.R"),
    noun="components",
    to_r=by_position,
    cases=(
        Grid(_components, {"rotate": get_args(Usual), "normalize": SELDOM}, (), "mtcars", 2),
        Grid(_components, {"covar": (True,), "nfactors": (1, 5)}, (), "attitude", 0),
        Grid(
            shared.with_missing,
            {**_MISSING, "impute": ("median", "mean")},
            ("use",),
            "airquality",
            view="gaps",
        ),
        Grid(
            lambda data: {**_components(data), "missing": True},
            {"impute": ("none",)},
            home="gaps",
            draws=0,
        ),
        Grid(
            lambda data: {**_components(data), "rotate": "promax"},
            {"oblique_scores": (False,)},
            home="gaps",
            draws=0,
        ),
        Grid(_components, {"cor": ("cov",)}, home="indefinite", draws=0),
        shared.oblique(_components),
        *shared.PSYCH_CASES,
        *model_cases(_components, "rotate"),
    ),
)
