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
    values, means = x.to_numpy(), center.to_numpy()
    if (missing := np.isnan(values)).any():
        filled = missing & _enough(missing.sum(axis=1), x.shape[1], min_answered)[:, None]
        x = pd.DataFrame(np.where(filled, means, values), x.index, x.columns, copy=False)
    return weighted(x, weights, means, scale.to_numpy())


def keyed(x: pd.DataFrame, scale: ScaleKey) -> pd.DataFrame:
    """The scale's items, all running its way."""
    items = x[scale.items]
    turned = np.where(items.columns.isin(scale.reversed), scale.pivot - items, items)
    return pd.DataFrame(turned, items.index, items.columns)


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
    profiles = [encoded.columns[name].profile for name in names]
    incomplete = [profile.name for profile in profiles if profile.present < profile.rows]
    if _enough(np.array(len(incomplete)), len(names), min_answered):
        return encoded.dataset.rows
    return sum(
        int(_enough(batch.isna().to_numpy().sum(axis=1), len(names), min_answered).sum())
        for batch in encoded.dataset.read(incomplete)
    )


def _enough(missing: np.ndarray, size: int, min_answered: float) -> np.ndarray:
    return np.asarray(round_ties((size - missing) / size) >= min_answered)
