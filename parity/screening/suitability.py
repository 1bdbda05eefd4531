"""Stage 6: whether the modelled variables have enough in common to be factored."""

from typing import get_args

import numpy as np
import pandas as pd

from parity.errors import Refusal
from parity.evidence.screening import Stage
from parity.evidence.screening_models import Adequacy, ChiSquare, KmoBand, Suitability
from parity.evidence.values import Note, note
from parity.screening.journal import Journal, named
from parity.screening.ties import settle
from parity.stats.bartlett import cortest_bartlett
from parity.stats.kmo import kmo
from parity.stats.linalg import eigenvalues, is_singular
from parity.stats.smooth import cor_smooth

NOTABLE = 0.3
# A singular matrix has eigenvalues just below zero too, and must not be smoothed into a full one.
_NEGATIVE = -1e-10
_BAND_FLOORS = (0.9, 0.8, 0.7, 0.6, 0.5)
_SIGNIFICANCE = 0.05


def smooth_if_needed(r: pd.DataFrame, stage: Stage, journal: Journal) -> pd.DataFrame:
    """Pairwise deletion and mixed measures can give a matrix that no complete table has."""
    if eigenvalues(r.to_numpy())[-1] >= _NEGATIVE:
        return r
    journal.in_r(stage, "psych::cor.smooth", "r")
    return journal.call(stage, cor_smooth, x=r)


def suitability(r: pd.DataFrame, n_obs: int, smoothed: bool, journal: Journal) -> Suitability:
    adequacy = sphericity = refusal = None
    journal.in_r("suitability", "psych::KMO", "r")
    journal.in_r("suitability", "psych::cortest.bartlett", "r", n=n_obs)
    try:
        adequacy = _adequacy(r, journal)
        if not smoothed:
            _remark_on(adequacy, journal)
    except Refusal as error:
        refusal = _why_not(error, len(r), n_obs)
    try:
        test = journal.call("suitability", cortest_bartlett, r=r, n=n_obs)
        sphericity = ChiSquare(statistic=test.chisq, dof=test.df, p_value=test.p_value)
        if test.p_value > _SIGNIFICANCE:
            journal.warn("suitability", "uncorrelated", p=test.p_value)
    except Refusal as error:
        refusal = _why_not(error, len(r), n_obs)

    values = eigenvalues(r.to_numpy())
    log_determinant = -np.inf if is_singular(values) else np.log(np.abs(values)).sum()
    if is_singular(values):
        journal.warn("suitability", "singular", variables=len(r), rows=n_obs)
    return Suitability(
        share_above=(settle(np.abs(r.to_numpy()[np.triu_indices(len(r), 1)])) > NOTABLE).mean(),
        threshold=NOTABLE,
        determinant=np.exp(log_determinant),
        log_determinant=log_determinant,
        smoothed=smoothed,
        kmo=adequacy,
        bartlett=sphericity,
        refusal=refusal,
    )


def _adequacy(r: pd.DataFrame, journal: Journal) -> Adequacy:
    found = journal.call("suitability", kmo, r=r)
    bands = {str(name): _band(value) for name, value in found.msai.items()}
    return Adequacy(
        overall=found.msa, band=_band(found.msa), by_variable=found.msai.to_dict(), bands=bands
    )


def _remark_on(adequacy: Adequacy, journal: Journal) -> None:
    if adequacy.band == "unacceptable":
        journal.warn("suitability", "low_kmo", kmo=adequacy.overall)
    elif poor := [name for name, band in adequacy.bands.items() if band == "unacceptable"]:
        journal.finding("suitability", "low_msa", **named(poor))


def _band(msa: float) -> KmoBand:
    band: KmoBand = get_args(KmoBand)[sum(not settle(msa) >= floor for floor in _BAND_FLOORS)]
    return band


def _why_not(refusal: Refusal, variables: int, rows: int) -> Note:
    few = refusal.cause == "too_few_rows" or rows <= variables
    code = "too_few_rows" if few else "singular"
    return note(f"screening.not_run.{code}", variables=variables, rows=rows)
