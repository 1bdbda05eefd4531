"""Stages 6 to 8 in their order. One that the data cannot support is noted, and the rest go on."""

from collections.abc import Sequence
from dataclasses import dataclass

from parity.evidence.screening_models import Counts, Suitability
from parity.screening.association.stage import Related
from parity.screening.journal import Journal
from parity.screening.modelling.basis import Basis, model_basis
from parity.screening.modelling.cases import Judged, judge_cases
from parity.screening.modelling.counts import count
from parity.screening.modelling.fits import Fitted, components, factors
from parity.screening.modelling.suitability import suitability
from parity.screening.rows.labels import case_labels
from parity.screening.settings import Settings

_FEW_KEPT = 6


@dataclass(frozen=True, eq=False)
class Modelled:
    names: list[str]
    basis: Basis | None = None
    suitability: Suitability | None = None
    counts: Counts | None = None
    pca: Fitted | None = None
    factors: Sequence[Fitted] = ()
    cases: Judged | None = None


def model(
    related: Related,
    kept: Sequence[str],
    case_label: str | None,
    settings: Settings,
    journal: Journal,
) -> Modelled:
    numeric = [name for name, kind in related.kinds.items() if kind != "nominal"]
    chosen = set(kept if settings.models.model_on == "kept" else numeric)
    names = [name for name in numeric if name in chosen]
    if len(names) < len(numeric) and (len(names) < _FEW_KEPT or 2 * len(names) < len(numeric)):
        journal.warn("representatives", "few_kept", kept=len(names), passed=len(numeric))
    basis = model_basis(related, names, case_label, settings, journal)
    if basis is None:
        journal.skip(["cases"] if settings.wants_cases else [], "no_scores")
        return Modelled(names)

    adequacy = suitability(basis, journal)
    counts = count(basis.r, basis.n_obs, settings, journal)
    pca = components(basis, counts, settings, journal)
    fits = factors(basis, counts, settings, journal)
    coded, cases = related.coded, None
    if coded and coded.sampled and (pca or fits):
        journal.sampled("pca" if pca else "fa", "points", len(coded.held), coded.dataset.rows)
    if coded and settings.wants_cases:
        fitted = pca if settings.cases.based_on == "pca" else next(iter(fits), None)
        labels = case_labels(coded.dataset, case_label, coded.held.index)
        cases = judge_cases(fitted, labels, case_label, settings, journal)
        if cases and coded.sampled:
            journal.sampled("cases", "cases", len(coded.held), coded.dataset.rows)
    return Modelled(names, basis, adequacy, counts, pca, fits, cases)
