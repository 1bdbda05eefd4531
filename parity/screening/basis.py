"""What stages 6 to 8 model: the chosen variables' matrix, or for Q-type analysis the cases'."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from parity.errors import Refusal
from parity.evidence.screening import Stage
from parity.screening.association import block_rows
from parity.screening.journal import Journal
from parity.screening.labels import case_labels, distinct_names
from parity.screening.relating import Related
from parity.screening.settings import Settings
from parity.screening.suitability import smooth_if_needed
from parity.stats.cor import cor
from parity.stats.linalg import largest_gap
from parity.stats.matrices import refuse_undefined
from parity.stats.scaling import scale

MODEL_STAGES: tuple[Stage, ...] = ("suitability", "counts", "pca", "fa")
MOST_Q_CASES = 1_000
_ROWS_A_VARIABLE = 5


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


def model_basis(
    related: Related,
    modelled: Sequence[str],
    case_label: str | None,
    settings: Settings,
    journal: Journal,
) -> Basis | None:
    if len(modelled) < 2:
        journal.skip(MODEL_STAGES, "too_few_variables", least=2, variables=len(modelled))
        return None
    if settings.models.q_type:
        return _of_cases(related, modelled, case_label, settings, journal)
    found, coded = related.associations.of(modelled), related.coded
    r = smooth_if_needed(found.matrix, "suitability", journal)
    smoothed = r is not found.matrix
    if smoothed:
        change = largest_gap(r.to_numpy(), found.matrix.to_numpy())
        journal.warn("suitability", "smoothed", change=change)
    if len(modelled) < found.smallest_n < _ROWS_A_VARIABLE * len(modelled):
        journal.warn("suitability", "few_rows", rows=found.smallest_n, variables=len(modelled))
    x = coded.held[list(modelled)] if coded else None
    # A square table could be taken for a matrix.
    whole = x is not None and len(x) == found.smallest_n == found.rows != len(modelled)
    # A longer table is fitted from its matrix, as it would be if it were read in batches.
    direct = whole and related.method == "pearson" and found.rows <= block_rows(len(related.names))
    return Basis(r, found.smallest_n, smoothed, x, found.means, found.sds, direct)


def _of_cases(
    related: Related,
    modelled: Sequence[str],
    case_label: str | None,
    settings: Settings,
    journal: Journal,
) -> Basis | None:
    assert related.coded is not None
    rows = related.coded.held[list(modelled)].dropna()
    if related.coded.sampled or not 3 <= len(rows) <= MOST_Q_CASES or len(modelled) < 3:
        size = {"rows": len(rows), "variables": len(modelled)}
        journal.skip(MODEL_STAGES, "q_type_size", most=MOST_Q_CASES, **size)
        return None
    names = distinct_names(case_labels(related.coded.dataset, case_label, rows.index))
    x = journal.call("suitability", scale, x=rows, method=settings.models.scaling)
    x = x.set_axis(names).T
    r = journal.call("suitability", cor, x=x)
    try:
        refuse_undefined(r, x)
    except Refusal as refusal:
        journal.skip(MODEL_STAGES, "refused", why=str(refusal))
        return None
    return Basis(r, len(x), False, x, x.mean(), x.std(), direct=False)
