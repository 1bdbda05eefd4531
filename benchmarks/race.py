"""Timing one task in every engine. A time counts only once its answer equals R's."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from benchmarks.tasks import Engine, Task
from parity.errors import ParityError, collected_warnings
from parity.rbridge.installations import obtain
from parity.rbridge.session import RSession
from parity.stats.inputs import Floats
from parity.validation.delivered.procedure import DELIVERED

Clock = Literal["wall", "cpu"]
Run = tuple[float, Floats]
"""Seconds, and the answer."""

MAX_RUNS = 7
ENOUGH_SECONDS = 1.0
LONG_SECONDS = 3.0
_SCRIPTS = (
    "procedures/fuzzy.R",
    *DELIVERED.r_scripts,
    str(Path(__file__).with_name("tasks.R")),
)


class WrongAnswer(ParityError):
    pass


@dataclass(frozen=True)
class Times:
    ours: float
    r: float
    peers: Mapping[str, float]


def start_r(threads: int) -> RSession:
    installation = obtain()
    limits = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), str(threads))
    return RSession(replace(installation, environment={**installation.environment, **limits}))


class Race:
    """`sessions` has an R for each number of BLAS threads. Tasks may share R's run."""

    def __init__(self, sessions: Mapping[int, RSession], clock: Clock) -> None:
        self._sessions, self._clock = sessions, clock
        self._r_runs: dict[tuple[str, int], Run] = {}

    def times(self, task: Task, threads: int) -> Times:
        x = task.data(self._sessions[1])
        forked = task.forked_tolerance if threads > 1 else None
        if (task.r, threads) not in self._r_runs:
            blas, forks = (1, threads) if forked else (threads, 1)
            self._r_runs[task.r, threads] = _fastest(partial(self._in_r, task.r, x, blas, forks))
        r_seconds, expected = self._r_runs[task.r, threads]

        def timed(name: str, engine: Engine, tolerance: float) -> float:
            seconds, answer = _fastest(partial(self._in_python, engine, x))
            gap = np.abs(answer - expected).max() if answer.shape == expected.shape else np.inf
            if not gap <= tolerance:
                raise WrongAnswer(f"{task.title}: {name} is {gap:.2g} from R, over {tolerance:g}.")
            return seconds

        with threadpool_limits(threads):
            ours = timed("r-parity", task.ours, forked or task.tolerance)
            peers = {
                name: timed(name, run, task.peer_tolerance) for name, run in task.peers.items()
            }
        return Times(ours, r_seconds, peers)

    def _in_r(self, name: str, x: pd.DataFrame, blas: int, forks: int) -> Run:
        arguments = {"name": name, "x": x, "forks": forks}
        reply = self._sessions[blas].call("time_task", arguments, *_SCRIPTS)
        if reply.error is not None:
            raise WrongAnswer(f"R failed on {name}: {reply.error}")
        return reply.value[self._clock], _flat(reply.value["answer"])

    def _in_python(self, engine: Engine, x: pd.DataFrame) -> Run:
        now = time.perf_counter if self._clock == "wall" else time.process_time
        start = now()
        with collected_warnings():
            answer = engine(x)
        return now() - start, _flat(answer)


def _fastest(run: Callable[[], Run]) -> Run:
    runs = [run()]
    # A first run pays for imports and fresh memory, which only a long one can afford.
    while (
        len(runs) < MAX_RUNS
        and runs[0][0] < LONG_SECONDS
        and sum(seconds for seconds, _ in runs[1:]) < ENOUGH_SECONDS
    ):
        runs.append(run())
    return min(runs, key=lambda one: one[0])


def _flat(answer: ArrayLike) -> Floats:
    return np.asarray(answer, dtype=float).ravel()
