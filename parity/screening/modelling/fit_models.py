"""Stages 6 to 8 in their order. One that the data cannot support is noted, and the rest go on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from parity.evidence.screening_models import Counts, Questionnaire, Suitability
from parity.screening.association.compute_associations import Associations
from parity.screening.call_log import CallLog
from parity.screening.modelling.basis import Basis, model_basis
from parity.screening.modelling.counts import count
from parity.screening.modelling.fits import Fitted, components, factors
from parity.screening.modelling.questionnaire import questionnaire
from parity.screening.modelling.rank_cases import Judged, judge_cases
from parity.screening.modelling.scores import scored_rows
from parity.screening.modelling.solutions import with_titles
from parity.screening.modelling.sparse import too_sparse
from parity.screening.modelling.suitability import suitability
from parity.screening.rows.dataset import case_labels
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
    questionnaire: Questionnaire | None = None
    scored: int = 0
    """How many of the table's rows have scores."""


def model(
    associations: Associations,
    kept: Sequence[str],
    case_label: str | None,
    settings: Settings,
    log: CallLog,
) -> Modelled:
    numeric = [name for name, kind in associations.kinds.items() if kind != "nominal"]
    chosen = set(kept if settings.models.model_on == "kept" else numeric)
    names = [name for name in numeric if name in chosen]
    if len(names) < len(numeric) and (len(names) < _FEW_KEPT or 2 * len(names) < len(numeric)):
        log.warn("representatives", "few_kept", kept=len(names), passed=len(numeric))
    counts_of_pairs = associations.measured.counts.loc[names, names]
    if sparse := too_sparse(counts_of_pairs, settings.models.min_shared):
        log.warn("suitability", "sparse", names=sparse)
        names = [name for name in names if name not in sparse]
    basis = model_basis(associations, names, case_label, settings, log)
    if basis is None:
        log.skip(["cases"] if settings.wants_cases else [], "no_scores")
        return Modelled(names)

    log.progress.step("Testing the suitability for factors")
    adequacy = suitability(basis, log)
    counts = count(basis.r, basis.n_obs, settings, log)
    pca = components(basis, counts, settings, log)
    fits = factors(basis, counts, settings, log)
    scales = None
    if fits:
        fits[0] = replace(fits[0], record=with_titles(fits[0].record, settings.fa.factor_names))
        scales = questionnaire(basis, fits[0].record, associations.kinds, settings, log)
    encoded, cases, scored = associations.encoded, None, 0
    if encoded and (pca or fits) and not basis.of_cases:
        scored = scored_rows(encoded, names, basis.min_answered)
    if encoded and encoded.sampled and scales:
        log.sampled("fa", "scales", len(encoded.held), encoded.dataset.rows)
    if encoded and encoded.sampled and (pca or fits):
        log.sampled("pca" if pca else "fa", "points", len(encoded.held), encoded.dataset.rows)
    if encoded and settings.wants_cases:
        fitted = pca if settings.cases.based_on == "pca" else next(iter(fits), None)
        labels = case_labels(encoded.dataset, case_label, encoded.held.index)
        cases = judge_cases(fitted, encoded.held[numeric], labels, case_label, settings, log)
        if cases and encoded.sampled:
            log.sampled("cases", "cases", len(encoded.held), encoded.dataset.rows)
    return Modelled(names, basis, adequacy, counts, pca, fits, cases, scales, scored)
