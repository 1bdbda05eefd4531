"""No decision may hang on the last bit, so values are compared at twelve decimals."""

import numpy as np
from numpy.typing import ArrayLike

from parity.stats.inputs import Floats


def round_ties(values: ArrayLike) -> Floats:
    rounded: Floats = np.round(np.asarray(values, dtype=float), 12)
    return rounded
