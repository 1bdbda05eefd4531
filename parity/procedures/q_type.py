"""Q-type analysis, against `psych::principal` of the cases' similarities."""

from parity.procedures.declaration import Arguments, Field, Procedure, Proof
from parity.procedures.factor_model import PSYCH_REFUSALS, SCRIPTS
from parity.procedures.rotation import distance_from_varimax
from parity.stats.qtype import QType, q_type


def _varimax_residual(found: QType, arguments: Arguments) -> float:
    promax = arguments["rotate"] == "promax"
    return distance_from_varimax(found.unrotated, found.loadings, not promax, promax)


Q_TYPE = Procedure(
    name="q_type",
    r_function="parity_q_type",
    python=q_type,
    fields=(
        Field("loadings", "closed_form", "pattern", per_case=True),
        Field("values", "closed_form", scale="field"),
        Field("phi", "closed_form", "phi"),
        Field("communality", "closed_form", per_case=True),
        Field("profiles", "closed_form", "structure"),
        Field("types", "exact", decision=True, per_case=True),
    ),
    anchor="loadings",
    eigenvalues=lambda arguments: "values" if arguments["rotate"] == "none" else None,
    proofs=(Proof("varimax_stopped_early", _varimax_residual, "optimiser"),),
    refusals=PSYCH_REFUSALS,
    scripts=("procedures/components.R", *SCRIPTS, "procedures/q_type.R"),
)
