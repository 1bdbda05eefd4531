"""The scores of rows, on components, factors and scales, where some values may be missing."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from parity.evidence.screening_models import ScaleKey
from parity.screening.rows.dataset import EncodedData
from parity.stats.factor.scores import weighted
from parity.stats.numerics.ties import round_ties


def case_scores(
    x: pd.DataFrame,
    weights: pd.DataFrame,
    center: pd.Series,
    scale: pd.Series,
    min_answered: float = 1.0,
) -> pd.DataFrame:
    """In a row that has enough of its values, a missing one counts as the variable's mean."""
    means, sds = center.to_numpy(), scale.to_numpy()
    scores = weighted(x, weights, means, sds)
    missing = np.isnan(x.to_numpy())
    counts = np.count_nonzero(missing, axis=1)
    rows = np.flatnonzero((counts > 0) & _enough(counts, x.shape[1], min_answered))
    if len(rows):
        filled = pd.DataFrame(np.where(missing[rows], means, x.to_numpy()[rows]), copy=False)
        scores.iloc[rows] = weighted(filled, weights, means, sds).to_numpy()
    return scores


def keyed(x: pd.DataFrame, scale: ScaleKey) -> pd.DataFrame:
    """The scale's items, all running its way."""
    items = x.to_numpy(dtype=float).T[x.columns.get_indexer(pd.Index(scale.items))]
    turned = np.isin(scale.items, scale.reversed)
    items[turned] = scale.pivot - items[turned]
    return pd.DataFrame(items.T, x.index, scale.items, copy=False)


def mean_answer(items: pd.DataFrame, min_answered: float) -> pd.Series:
    values, size = items.to_numpy(dtype=float), items.shape[1]
    absent = np.isnan(values)
    missing = absent.sum(axis=1)
    answered = np.where(
        _enough(missing, size, min_answered) & (missing < size), size - missing, np.nan
    )
    return pd.Series(np.where(absent, 0, values).sum(axis=1) / answered, items.index)


def scored_rows(encoded: EncodedData, names: Sequence[str], min_answered: float) -> int:
    """How many of all the table's rows have enough values."""
    if encoded.required:
        return encoded.complete_rows(names)
    rows = encoded.dataset.rows_by_missing(names)
    return int(rows[_enough(np.arange(len(rows)), len(names), min_answered)].sum())


def _enough(missing: np.ndarray, size: int, min_answered: float) -> np.ndarray:
    return np.asarray(round_ties((size - missing) / size) >= min_answered)
