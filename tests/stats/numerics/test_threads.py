import threading
from functools import partial

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from parity.errors import collected_warnings, warn
from parity.stats.numerics.threads import side_by_side, threads_for


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_users_limit_comes_back_when_callers_overlap_or_fail():
    with threadpool_limits(2):
        first, second = threads_for(10), threads_for(10)
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        with pytest.raises(ZeroDivisionError), threads_for(10):
            _ = 1 / 0
        assert blas_threads() == {2}


@pytest.mark.parametrize(
    ("limit", "cells", "threaded"), [(2, 9, 1), (1, 9, 0), (2, 1, 0), (2, 2**30, 0)]
)
def test_jobs_end_in_order_and_take_threads_only_where_allowed(limit, cells, threaded):
    def job(number):
        warn(str(number))
        return number, threading.current_thread() is not threading.main_thread()

    with threadpool_limits(limit), collected_warnings() as said:
        found = list(side_by_side((partial(job, number) for number in range(9)), cells, 5))
    assert found == [(number, threaded) for number in range(9)]
    assert len(said) == 9


def test_a_job_that_fails_stops_the_rest():
    numbers = iter(range(100))
    with threadpool_limits(2):
        with pytest.raises(ZeroDivisionError):
            list(side_by_side((partial(divmod, 1, number) for number in numbers), 9, 0))
        assert blas_threads() == {2}
    assert next(numbers) < 10


def test_large_matrices_keep_their_threads():
    with threadpool_limits(2), threads_for(2000):
        assert blas_threads() == {2}
