"""`psych::fa`."""

import numpy as np

from parity.procedures import factor_model as shared
from parity.procedures.declaration import Arguments, Field, Procedure, Proof
from parity.stats.fa import Fa, fa
from parity.stats.linalg import largest_gap


def _weights_residual(fit: Fa, arguments: Arguments) -> float:
    """The identity that defines each kind of score, under the matrix that was fitted."""
    assert fit.weights is not None
    weights, matrix = fit.weights.to_numpy(), fit.correlation.to_numpy()
    identity = np.eye(weights.shape[1])
    match arguments["scores"]:
        case "Bartlett":
            return largest_gap(weights.T @ fit.loadings.to_numpy(), identity)
        case "Anderson":
            return largest_gap(weights.T @ matrix @ weights, identity)
        case "tenBerge":
            phi = identity if fit.phi is None else fit.phi.to_numpy()
            return largest_gap(weights.T @ matrix @ weights, phi)
    return shared.regression_residual(fit, arguments)


FA = Procedure(
    name="fa",
    r_function="fa",
    python=fa,
    fields=(
        *shared.psych_fields("optimiser"),
        Field("e_values", "closed_form", scale="field"),
        *(
            Field(name, "optimiser", inverts=True, read=shared.tested(name))
            for name in ("rmsea", "rmsea_interval", "tli", "cfi", "bic")
        ),
    ),
    steps=(shared.projection_step("rotate"), shared.POLYCHORIC_STEP),
    anchor="loadings",
    reverse=("r",),
    proofs=(
        *shared.PSYCH_PROOFS,
        Proof("pearson_weights", _weights_residual),
        Proof("singular_weights", _weights_residual),
    ),
    refusals={
        **shared.PSYCH_REFUSALS,
        "singular": r"needs finite values of 'fn'|infinite or missing values in 'x'",
        "too_many_factors": r"subscript out of bounds|missing value where TRUE/FALSE needed",
    },
    scripts=(*shared.SCRIPTS, "procedures/fa.R"),
)
