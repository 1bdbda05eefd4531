"""Stage 8: principal components and factors, with their scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from parity.errors import Refusal
from parity.evidence.screening import Stage
from parity.evidence.screening_models import Counts, Solution
from parity.evidence.values import Note, note
from parity.screening.basis import Basis
from parity.screening.journal import Journal, named
from parity.screening.sections import Normalize
from parity.screening.settings import Settings
from parity.screening.solutions import solution
from parity.stats.fa import fa
from parity.stats.factanal import factanal
from parity.stats.model import FactorModel
from parity.stats.principal import principal
from parity.stats.scores import weighted

_LEAST_FOR_FACTORS = 3


@dataclass(frozen=True, eq=False)
class Fitted:
    model: FactorModel
    record: Solution
    scores: pd.DataFrame | None
    """Of the rows at hand."""


def case_scores(
    x: pd.DataFrame, weights: pd.DataFrame, center: pd.Series, scale: pd.Series
) -> pd.DataFrame:
    """Scores by a model that was fitted to a matrix. A row with a gap has none."""
    return weighted(x, weights, center.to_numpy(), scale.to_numpy())


def components(basis: Basis, counts: Counts, settings: Settings, journal: Journal) -> Fitted | None:
    k, size, wishes = counts.n_components, len(basis.r), settings.pca
    if not 0 < k <= size:
        journal.skip(
            ["pca"], "too_many" if k else "no_structure", asked=k, variables=size, most=size
        )
        return None
    journal.progress.step("Principal components")
    options = {"nfactors": k, "rotate": wishes.pca_rotation, **_normalize(wishes.pca_normalize)}
    try:
        model = _fit("pca", principal, "psych::principal", basis, options, journal)
    except Refusal as refusal:
        journal.not_run["pca"] = _why_not(refusal, basis)
        return None
    choices = {"method": "pca", "rotation": wishes.pca_rotation, "score_method": "regression"}
    return _fitted("pca", model, basis, journal, normalized=options.get("normalize"), **choices)


def factors(basis: Basis, counts: Counts, settings: Settings, journal: Journal) -> list[Fitted]:
    k, size, wishes = counts.n_factors, len(basis.r), settings.fa
    if size < _LEAST_FOR_FACTORS:
        journal.skip(["fa"], "too_few_variables", least=_LEAST_FOR_FACTORS, variables=size)
        return []
    if not 0 < k <= counts.most_factors:
        limits = {"asked": k, "variables": size, "most": counts.most_factors}
        journal.skip(["fa"], "too_many" if k else "no_structure", **limits)
        return []
    common = {"scores": wishes.scores, **_normalize(wishes.normalize)}
    choices = {"method": wishes.extraction, "score_method": wishes.scores}
    fits, failures = [], {}
    # One factor cannot be rotated, so every rotation would give the same solution.
    for rotation in dict.fromkeys(wishes.rotations if k > 1 else wishes.rotations[:1]):
        journal.progress.step(f"Factor analysis, {rotation}")
        try:
            if wishes.extraction == "ml":
                options = {"factors": k, "rotation": rotation, **common}
                model = _fit("fa", factanal, "factanal", basis, options, journal)
            else:
                options = {"nfactors": k, "fm": wishes.extraction, "rotate": rotation, **common}
                model = _fit("fa", fa, "psych::fa", basis, options, journal)
        except Refusal as refusal:
            failures[rotation] = _why_not(refusal, basis)
            continue
        turned = {"rotation": rotation, "normalized": common.get("normalize")}
        fits.append(_fitted("fa", model, basis, journal, **choices, **turned))
    for rotation, why in failures.items():
        if fits:
            journal.warn("fa", "rotation_failed", rotation=rotation, why=why.text)
        else:
            journal.not_run.setdefault("fa", why)
    return fits


def _normalize(choice: Normalize) -> dict[str, bool]:
    return {} if choice == "default" else {"normalize": choice}


def _fit(
    stage: Stage,
    function: Callable[..., FactorModel],
    r_name: str,
    basis: Basis,
    options: dict[str, Any],
    journal: Journal,
) -> FactorModel:
    """From the rows where that gives the same matrix, so that R's own scores are compared too."""
    rows, matrix = ("x", "covmat") if function is factanal else ("r", "r")
    if basis.direct:
        journal.in_r(stage, r_name, "x", **options)
        return journal.call(stage, function, **{rows: basis.x}, **options)
    spelt = {key: value for key, value in options.items() if key != "scores" or matrix == "r"}
    journal.in_r(stage, r_name, "r" if matrix == "r" else "covmat = r", n_obs=basis.n_obs, **spelt)
    return journal.call(stage, function, **{matrix: basis.r}, n_obs=basis.n_obs, **options)


def _fitted(
    stage: Stage, model: FactorModel, basis: Basis, journal: Journal, **choices: object
) -> Fitted:
    scores = model.scores
    if scores is None and basis.x is not None and model.weights is not None:
        standard = {"center": basis.center, "scale": basis.scale}
        scores = journal.call(stage, case_scores, x=basis.x, weights=model.weights, **standard)
    if stage == "fa" and len(model.heywood):
        journal.warn(stage, "heywood", **named(list(model.heywood)))
    if not model.converged:
        journal.warn(stage, "not_converged", rotation=choices["rotation"])
    return Fitted(model, solution(model, scores, journal.seed, **choices), scores)


def _why_not(refusal: Refusal, basis: Basis) -> Note:
    if refusal.cause == "singular" and basis.n_obs <= len(basis.r):
        return note("screening.not_run.too_few_rows", variables=len(basis.r), rows=basis.n_obs)
    if refusal.cause in ("singular", "no_convergence"):
        return note(f"screening.not_run.{refusal.cause}")
    return note("screening.not_run.refused", why=str(refusal))
