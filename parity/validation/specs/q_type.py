"""Q-type analysis, against `psych::principal` of the cases' similarities."""

from parity.stats.pca.q_type import q_type
from parity.validation.corpus.dataset import Dataset
from parity.validation.corpus.grid import Grid
from parity.validation.specs.declaration import Arguments, Field, Procedure
from parity.validation.specs.factor_model import PSYCH_REFUSALS, SCRIPTS
from parity.validation.specs.rotation import NEVER_STARTED, VARIMAX_PROOF


def _cases(data: Dataset) -> Arguments | None:
    first = data.complete.head(30).loc[:, lambda rows: rows.nunique() > 1]
    return {"x": first, "nfactors": 2} if data.has_complete_rows else None


Q_TYPE = Procedure(
    q_type,
    "parity_q_type",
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
    proofs=(VARIMAX_PROOF, NEVER_STARTED),
    refusals=PSYCH_REFUSALS,
    scripts=("procedures/components.R", *SCRIPTS, "procedures/q_type.R"),
    cases=(Grid(_cases, literals=("rotate", "scaling", "similarity"), home="mtcars"),),
)
