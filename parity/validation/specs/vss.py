"""`psych::vss`."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from parity.stats.factor.vss import Vss, vss
from parity.validation.corpus.dataset import FEW_ROWS, Dataset
from parity.validation.corpus.grid import SELDOM, Grid
from parity.validation.specs import factor_model as shared
from parity.validation.specs.declaration import Arguments, Field, Procedure, Proof, Step
from parity.validation.specs.fa import FA


def _identified(*names: str) -> Callable[[Vss], pd.DataFrame | None]:
    """A model with negative degrees of freedom has no one solution, so it is not compared."""

    def read(found: Vss) -> pd.DataFrame | None:
        table = found.vss_stats[[fit.dof >= 0 for fit in found.fits]].filter(regex="|".join(names))
        return table.reset_index(drop=True) if table.size else None

    return read


def _tests(found: Vss) -> pd.DataFrame | None:
    return None if found.fits[0].singular else _identified("^(chisq|prob|rmsea|bic|sabic)")(found)


def _of_each_model(proof: Proof) -> Proof:
    def residual(found: Vss, _: Arguments) -> float:
        assert proof.residual is not None
        listing = [fit for fit in found.fits if proof.deviation in [d.code for d in fit.deviations]]
        return max((proof.residual(fit, {}) for fit in listing or found.fits[:1]), default=0.0)

    return replace(proof, residual=proof.residual and residual)


def _fit_residual(found: Vss, arguments: Arguments) -> float:
    """No rotation changes what the whole model leaves of the correlations."""
    left = (fit.residual.to_numpy() ** 2 for fit in found.fits)
    sums = [squares.sum() - arguments["diagonal"] * squares.trace() for squares in left]
    return float((found.vss_stats["sqresid"] - sums).abs().max())


def _sample(data: Dataset) -> Arguments | None:
    if data.factors > 3:
        return None  # R takes seconds over so many models
    return {**data.sample("x"), **data.rows_or_correlation("x"), "n": data.factors + 1}


_MET = {"varimax_stopped_early", "half_misfit", "singular_suitability", "optimiser_gave_up"}
_MET |= {"search_cut_short", "collapsed_rotation", "rotation_never_started"}

VSS = Procedure(
    vss,
    "psych::vss",
    fields=(
        Field("map", "closed_form", inverts=True, read=lambda found: found.map.to_numpy()),
        Field("cfit", "optimiser", read=_identified("^cfit", "^fit", "^complex")),
        Field("cresidual", "optimiser", read=_identified("^cresidual", "^sqresid")),
        Field("tests", "optimiser", inverts=True, read=_tests),
        Field("misfit", "optimiser", read=_identified("^(dof|echisq|srmr|ecrms|ebic)")),
    ),
    cases=(
        Grid(_sample, {"diagonal": SELDOM}, home="Thurstone"),
        Grid(_sample, {"n": (8,)}, ("rotate", "fm"), "Thurstone", 0),
        Grid(
            lambda data: {**data.sample("x"), "n": 3, "fm": "pc"}, {}, ("rotate",), "Thurstone", 0
        ),
        Grid(_sample, {}, ("use",), "airquality", 0),
        Grid(lambda data: {"x": data.halves.head(FEW_ROWS), "n": 2}, {}, ("cor",), "graded", 0),
    ),
    steps=(
        Step(
            "gradient_projection", lambda given: given["rotate"] == "oblimin", ("cfit", "cresidual")
        ),
        shared.POLYCHORIC_STEP,
    ),
    reverse=("x",),
    proofs=(
        Proof("vss_without_phi", _fit_residual),
        *(_of_each_model(proof) for proof in FA.proofs if proof.deviation in _MET),
    ),
    corrects_listed=True,
    old_faults=shared.PSYCH_OLD_FAULTS,
    refusals={**FA.refusals, "missing_values": "missing values"},
    scripts=(*FA.scripts, "procedures/principal.R", "procedures/vss.R"),
    aliases=("psych::VSS",),
    noun="simple_structure",
)
