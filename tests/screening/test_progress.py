import pytest

import parity
from parity.progress import Progress, tracked, watched
from tests.stats.synthetic import factor_data


class Listener(Progress):
    def __init__(self):
        self.steps = []

    def step(self, label, done=0, total=None):
        self.steps.append((label, done, total))

    def of(self, label):
        return [(done, total) for said, done, total in self.steps if said == label and total]


def test_the_long_loops_of_a_screening_are_counted_off():
    heard = Listener()
    x = factor_data(1, 200, 9, factors=2)
    parity.screen(x, correlation="kendall", bootstrap=4, iterations=5, progress=heard)
    assert (8, 9) in heard.of("Measuring associations")
    assert heard.of("Parallel analysis") == [(done, 5) for done in range(5)] * 2
    assert heard.of("Bootstrapping the clusters") == [(done, 4) for done in range(4)]


def test_a_loop_that_ends_early_leaves_the_next_to_be_counted():
    heard = Listener()
    with watched(heard) as progress:
        progress.step("Work")
        with pytest.raises(ZeroDivisionError):
            _ = [1 / number for number in tracked([1, 0, 2])]
        assert list(tracked("ab")) == ["a", "b"]
    assert list(tracked("c")) == ["c"]
    assert heard.of("Work") == [(0, 3), (1, 3), (0, 2), (1, 2)]
