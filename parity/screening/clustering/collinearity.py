"""Stage 5: variance inflation factors, which find what several variables predict together."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.linalg.blas import dger

from parity.evidence.screening_selection import Collinear
from parity.screening.clustering.representatives import Flags
from parity.screening.sections import MAX_VIF
from parity.stats.inputs import Floats, Integers
from parity.stats.numerics.linalg import is_above
from parity.stats.numerics.ties import round_ties

_MIN_ROWS = 10
_ROWS_A_VARIABLE = 2
_MAX_NOISE = 0.5
_LEAST_EIGENVALUE = 1e-6
_IMPOSSIBLE = -0.1 - 1e-9
"""With an eigenvalue below this, the correlations contradict each other."""
_MAX_PREDICTORS = 4


def is_measurable(r: Floats, counts: Floats) -> bool:
    """Pairs from different rows add noise to the eigenvalues, which would pass for collinearity."""
    size = len(counts)
    if not size or counts.min() < max(_MIN_ROWS, _ROWS_A_VARIABLE * size):
        return False
    noise = 2 * np.sqrt(size * np.mean(1 / counts - 1 / counts.max()))
    return bool(noise <= _MAX_NOISE) and is_above(r, _IMPOSSIBLE)


def inverse_of(r: Floats) -> Floats:
    """With a floor under the eigenvalues, which pairwise deletion can take below zero."""
    if is_above(r, _LEAST_EIGENVALUE):
        return np.linalg.inv(r).astype(float, copy=False)
    values, vectors = np.linalg.eigh(r)
    inverse: Floats = vectors / np.maximum(values, _LEAST_EIGENVALUE) @ vectors.T
    return inverse


def inflation_factors(inverse: Floats) -> Floats:
    return np.where(np.diag(inverse) > MAX_VIF, np.inf, np.diag(inverse))


def eliminate(r: Floats, limit: float, protected: Flags, dispensable: Integers) -> list[int]:
    """Drop the variable with the largest VIF, until none is over the limit.

    Of those over it, the most `dispensable` go first, and of equals the last.
    """
    inverse, free, dropped = np.asfortranarray(inverse_of(r)), ~protected, list[int]()
    while True:
        # An inverse has fewer good digits than a correlation, so these are compared at eight.
        unexplained = round_ties(1e-4 / np.where(free, np.diag(inverse), 1))
        over = np.flatnonzero(free & (unexplained < round_ties(1e-4 / limit)))
        if not over.size:
            return dropped
        worst = int(over[np.lexsort((-unexplained[over], dispensable[over]))[-1]])
        dropped.append(worst)
        free[worst] = False
        column = inverse[:, worst].copy()
        inverse = dger(-1 / column[worst], column, column, a=inverse, overwrite_a=True)


def explanations(
    r: pd.DataFrame, dropped: Sequence[str], kept: Sequence[str], inverse: Floats
) -> Iterator[Collinear]:
    """The regression of each dropped variable on the kept ones, whose `inverse` is given."""
    correlations = r.loc[list(dropped), list(kept)].fillna(0).to_numpy()
    for name, own, weights in zip(dropped, correlations, correlations @ inverse, strict=True):
        sizes = np.round(np.abs(weights), 6)
        largest = np.argsort(-sizes, kind="stable")[:_MAX_PREDICTORS]
        predictors = [kept[at] for at in largest if 10 * sizes[at] >= sizes.max()]
        yield Collinear(variable=name, explained=min(own @ weights, 1), predictors=predictors)
