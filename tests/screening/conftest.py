from functools import partial

import numpy as np
import pandas as pd
import pytest

import parity


@pytest.fixture(scope="session")
def screen():
    """`parity.screen` with few simulations and no bootstrap."""
    return partial(parity.screen, iterations=5, bootstrap=0)


@pytest.fixture(scope="session")
def demo():
    return parity.screen(parity.demo_table(), iterations=20, bootstrap=20)


@pytest.fixture
def noise():
    """Independent normal columns named a, b, c and so on."""

    def make(rows=100, columns=4, seed=0):
        values = np.random.default_rng(seed).standard_normal((rows, columns))
        return pd.DataFrame(values, columns=list("abcdefghijklmnopqrstuvwxyz"[:columns]))

    return make
