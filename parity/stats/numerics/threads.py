"""One BLAS thread for small matrices, and the other cores for other such matrices.

numpy and scipy each bring their own pool, whose idle threads spin. Work that goes back and forth
between the two is several times slower on all cores than on one.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import cache
from itertools import chain, islice
from typing import TypeVar

import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the pools are listed)
from threadpoolctl import ThreadpoolController

Outcome = TypeVar("Outcome")

_LARGE = 1200
# More threads than this only queue for the interpreter.
_MAX_WORKERS = 4
_MAX_CELLS_IN_HAND = 2**24
# The limit is the whole process's, so the first caller sets it and the last lifts it.
_turn = threading.Lock()
_limit = ExitStack()
_callers = 0
_allowed = 1


@contextmanager
def threads_for(variables: int) -> Iterator[None]:
    if variables >= _LARGE:
        yield
        return
    _count(+1)
    try:
        yield
    finally:
        _count(-1)


def side_by_side(
    jobs: Iterable[Callable[[], Outcome]], cells: int, least: int
) -> Iterator[Outcome]:
    """Each job's outcome, in order, from as many threads as the user allows BLAS.

    The jobs are made in this thread, so they may draw from one random stream. Each holds arrays of
    so many `cells`. With under `least` it is mostly Python, which threads would slow down.
    """
    jobs = iter(jobs)
    first = list(islice(jobs, 2 if least <= cells <= _MAX_CELLS_IN_HAND / 2 else 0))
    if len(first) < 2:
        yield from (job() for job in chain(first, jobs))
        return
    with threads_for(1):
        workers = min(_allowed, _MAX_WORKERS, _MAX_CELLS_IN_HAND // cells)
        jobs = chain(iter(first), jobs)
        del first
        if workers == 1:
            yield from (job() for job in jobs)
            return
        running: deque[Future[Outcome]] = deque()
        with ThreadPoolExecutor(workers) as pool:
            for job in jobs:
                running.append(pool.submit(copy_context().run, job))
                if len(running) > workers:
                    yield running.popleft().result()
            yield from (future.result() for future in running)


def _count(change: int) -> None:
    global _allowed, _callers
    with _turn:
        if not _callers:
            _allowed = min((pool.num_threads or 1 for pool in _pools().lib_controllers), default=1)
            _limit.enter_context(_pools().limit(limits=1))
        _callers += change
        if not _callers:
            _limit.close()


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
