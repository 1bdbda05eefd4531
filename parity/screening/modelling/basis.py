"""What stages 6 to 8 model: the chosen variables' matrix, or for Q-type analysis the cases'."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from parity.errors import Refusal
from parity.evidence.screening import Stage
from parity.evidence.values import Note, note
from parity.screening.association.compute_associations import Associations
from parity.screening.association.matrix import block_rows
from parity.screening.call_log import CallLog
from parity.screening.rows.dataset import case_labels, distinct_names
from parity.screening.settings import Settings
from parity.stats.correlation.matrices import cor_smooth
from parity.stats.numerics.linalg import eigenvalues, is_above, largest_difference
from parity.stats.pca.q_type import correlate_cases

MODEL_STAGES: tuple[Stage, ...] = ("suitability", "counts", "pca", "fa")
MAX_Q_CASES = 1_000
_ROWS_A_VARIABLE = 5
# A singular matrix has eigenvalues just below zero too, and must not be smoothed into a full one.
_NEGATIVE = -1e-10


@dataclass(frozen=True, eq=False)
class Basis:
    r: pd.DataFrame
    n_obs: int
    smoothed: bool
    x: pd.DataFrame | None
    """The rows at hand. None if the input was a matrix."""
    center: pd.Series
    scale: pd.Series
    direct: bool
    """Whether `x` is complete and `r` is its Pearson matrix, so that R can be given the rows."""
    of_cases: bool = False
    min_answered: float = 1.0
    """The share of its values that a row needs for scores."""

    def why_not(self, refusal: Refusal) -> Note:
        cause: str = refusal.cause
        if cause in ("singular", "too_few_rows") and self.of_cases:
            cause = "singular_cases"
        elif cause == "singular" and self.n_obs <= len(self.r):
            cause = "too_few_rows"
        if cause not in ("singular", "singular_cases", "too_few_rows", "no_convergence"):
            return note("screening.not_run.refused", why=str(refusal))
        return note(f"screening.not_run.{cause}", variables=len(self.r), rows=self.n_obs)


def smooth_if_needed(r: pd.DataFrame, stage: Stage, log: CallLog) -> pd.DataFrame:
    """Pairwise deletion and mixed measures can give a matrix that no complete table has."""
    if is_above(r.to_numpy(), _NEGATIVE / 2) or eigenvalues(r.to_numpy())[-1] >= _NEGATIVE:
        return r
    return log.call(stage, cor_smooth, x=r)


def model_basis(
    associations: Associations,
    modelled: Sequence[str],
    case_label: str | None,
    settings: Settings,
    log: CallLog,
) -> Basis | None:
    if len(modelled) < 2:
        code = "too_few_variables" if modelled else "only_nominal"
        log.skip(MODEL_STAGES, code, least=2, variables=len(modelled))
        return None
    if settings.models.q_type:
        return _of_cases(associations, modelled, case_label, settings, log)
    found, encoded = associations.measured.of(modelled), associations.encoded
    log.r_line(
        "suitability", "r <- r[modelled, modelled]" + ("; x <- x[modelled]" if encoded else "")
    )
    r = smooth_if_needed(found.matrix, "suitability", log)
    smoothed = r is not found.matrix
    if smoothed:
        log.r_line("suitability", "r <- psych::cor.smooth(r)")
        change = largest_difference(r.to_numpy(), found.matrix.to_numpy())
        log.warn("suitability", "smoothed", change=change)
    # With even fewer rows, a matrix that was not smoothed is singular, which has its own warning.
    if (0 if smoothed else len(r)) < found.smallest_n < _ROWS_A_VARIABLE * len(r):
        code = "few_rows" if found.smallest_n == found.rows else "few_shared_rows"
        log.warn("suitability", code, rows=found.smallest_n, variables=len(modelled))
    x = encoded.held[list(modelled)] if encoded else None
    # A square table could be taken for a matrix.
    whole = x is not None and len(x) == found.smallest_n == found.rows != len(modelled)
    # A longer table is fitted from its matrix, as it would be if it were read in batches.
    direct = (
        whole
        and associations.method == "pearson"
        and found.rows <= block_rows(len(associations.names))
    )
    least = settings.models.min_answered
    return Basis(r, found.smallest_n, smoothed, x, found.means, found.sds, direct, False, least)


def _of_cases(
    associations: Associations,
    modelled: Sequence[str],
    case_label: str | None,
    settings: Settings,
    log: CallLog,
) -> Basis | None:
    assert associations.encoded is not None
    rows = associations.encoded.held[list(modelled)].dropna()
    if associations.encoded.sampled or not 3 <= len(rows) <= MAX_Q_CASES or len(modelled) < 3:
        size = {"rows": len(rows), "variables": len(modelled)}
        log.skip(MODEL_STAGES, "q_type_size", most=MAX_Q_CASES, **size)
        return None
    names = distinct_names(case_labels(associations.encoded.dataset, case_label, rows.index))
    log.r_line("suitability", f"r <- cor(t(x[modelled])) # {settings.models.scaling}-scaled")
    try:
        x, r = correlate_cases(
            rows, names, settings.models.scaling, partial(log.call, "suitability")
        )
    except Refusal as refusal:
        log.skip(MODEL_STAGES, "refused", why=str(refusal))
        return None
    return Basis(r, len(x), False, x, x.mean(), x.std(), direct=False, of_cases=True)
