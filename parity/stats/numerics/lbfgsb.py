"""L-BFGS-B as published by Byrd, Lu, Nocedal and Zhu (1995), which is what R's `optim` runs.

SciPy has the 2011 revision, which projects the quasi-Newton step onto the box where the original
shortens it. The paths part there, and stop up to 1e-3 apart.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from parity.progress import tracked
from parity.stats.inputs import Flags, Floats
from parity.stats.numerics.linalg import EPSILON
from parity.stats.numerics.line_search import Trial, line_search

Objective = Callable[[Floats], tuple[float, Floats]]
Ending = Literal["converged", "iteration_limit", "line_search_failed"]

_Pair = tuple[Floats, Floats]
"""A step, and the change of the gradient along it."""

R_ITERATIONS = 100
_MEMORY = 5
_SIGNS = np.resize([1.0, -1.0], 2 * _MEMORY)
_MIN_RELATIVE_DECREASE = 1e7 * EPSILON
_NO_PULL = 1e-12  # a gradient that is only rounding
_LONGEST_STEP = 1e10


@dataclass(frozen=True)
class Minimum:
    """Where the search ended, and why."""

    point: Floats
    value: float
    ending: Ending
    iterations: int
    evaluations: int

    @property
    def converged(self) -> bool:
        return self.ending == "converged"


class _Point(NamedTuple):
    x: Floats
    value: float
    gradient: Floats


class _Box(NamedTuple):
    lower: float
    upper: float

    def wall(self, direction: Floats) -> Floats:
        return np.where(direction > 0, self.upper, self.lower)

    def reach(self, x: Floats, direction: Floats) -> Floats:
        """The step at which each variable meets its bound."""
        steps = np.full(len(x), np.inf)
        np.divide(self.wall(direction) - x, direction, out=steps, where=direction != 0)
        return steps


class _Hessian:
    """θI updated by BFGS with the remembered pairs, held as θI + VᵀDV with D = diag(±1)."""

    def __init__(self, pairs: list[_Pair], size: int) -> None:
        self.theta = 1.0
        if pairs:
            step, change = pairs[-1]
            self.theta = float(change @ change / (step @ change))
        self.vectors = np.zeros((2 * len(pairs), size))
        self.signs = _SIGNS[: 2 * len(pairs)]
        for at, (step, change) in enumerate(pairs):
            pushed = self.times(step) if at else self.theta * step
            np.divide(change, np.sqrt(step.dot(change)), self.vectors[2 * at])
            np.divide(pushed, np.sqrt(step.dot(pushed)), self.vectors[2 * at + 1])

    def times(self, vector: Floats) -> Floats:
        update: Floats = (self.signs * self.vectors.dot(vector)).dot(self.vectors)
        return self.theta * vector + update

    def solve(self, free: Flags, vector: Floats) -> Floats:
        """Solve with the block of the free variables, by the Woodbury identity."""
        vectors = self.vectors[:, free]
        small = np.diag(self.theta * self.signs) + vectors @ vectors.T
        return (vector - np.linalg.solve(small, vectors @ vector) @ vectors) / self.theta


class _Products:
    """The inner products of the remembered pairs, as the published code keeps them.

    It updates them from one iteration to the next, but not in an iteration that has every variable
    on a bound. From then on they are out of date, and R's next steps are solved with them even so.
    Until that happens they equal the true products, so the updates are only noted.
    """

    def __init__(self) -> None:
        self.out_of_date = False
        self.pairs_made = self._pairs_seen = 0
        self._free: Flags | None = None
        self._pending: list[tuple[list[_Pair], Flags, Flags, int]] = []
        self._blocks = np.zeros((3, _MEMORY, _MEMORY))

    def note(self, pairs: list[_Pair], free: Flags) -> None:
        newest = self.pairs_made if self.pairs_made != self._pairs_seen else 0
        if pairs and free.any() and self._free is not None:
            self._pending.append((pairs, self._free, free, newest))
        elif pairs:
            self.out_of_date = True
        self._free, self._pairs_seen = free, self.pairs_made

    def solve(self, pairs: list[_Pair], theta: float, free: Flags, vector: Floats) -> Floats:
        """`_Hessian.solve` in the paper's compact form, which fails unless it is definite."""
        while self._pending:
            self._update(*self._pending.pop(0))
        steps, changes = np.array(pairs).swapaxes(0, 1)
        yy, ss, sy = self._blocks[:, : len(pairs), : len(pairs)]
        first = np.diag(np.vecdot(steps, changes)) + yy / theta
        across = np.tril(sy, -1) - np.triu(sy)
        half = np.linalg.solve(np.linalg.cholesky(first), across.T)
        np.linalg.cholesky(theta * ss + half.T @ half)
        middle = np.block([[-first, across.T], [across, theta * ss]])
        sides = np.vstack([changes, theta * steps])[:, free]
        update: Floats = np.linalg.solve(middle, sides @ vector) @ sides
        return (vector + update / theta) / theta

    def _update(self, pairs: list[_Pair], before: Flags, free: Flags, newest: int) -> None:
        if newest > _MEMORY:
            self._blocks[:, :-1, :-1] = self._blocks[:, 1:, 1:].copy()
        blocks, true = self._blocks[:, : len(pairs), : len(pairs)], _products(pairs, free)
        blocks += true - _products(pairs, before)
        if newest:
            blocks[:, -1], blocks[:, :, -1] = true[:, -1], true[:, :, -1]


def _products(pairs: list[_Pair], free: Flags) -> Floats:
    """YᵀY over the free variables, SᵀS over the others, and SᵀY over each in one triangle."""
    s, y = np.array(pairs).swapaxes(0, 1)
    mixed = np.triu(s * free @ y.T) + np.tril(s * ~free @ y.T, -1)
    return np.array([y * free @ y.T, s * ~free @ s.T, mixed])


def minimise(
    objective: Objective,
    start: Floats,
    *,
    lower: float,
    upper: float,
    scale: float = 1.0,
    iterations: int = R_ITERATIONS,
    least_decrease: float = _MIN_RELATIVE_DECREASE,
) -> Minimum:
    """`optim(method = "L-BFGS-B")`, with `parscale = scale` and `maxit = iterations`.

    The objective returns its value and its gradient.
    """
    box = _Box(lower / scale, upper / scale)
    evaluations = 0

    def evaluate(x: Floats) -> _Point:
        nonlocal evaluations
        evaluations += 1
        value, gradient = objective(x * scale)
        return _Point(x, value, gradient * scale)

    here = evaluate(np.clip(start / scale, *box))
    pairs: list[_Pair] = []
    products, completed = _Products(), 0
    ending: Ending = "converged"
    for _ in tracked(count()):
        if _is_stationary(here, box):
            break
        there = _advance(evaluate, here, pairs, products, box, is_first=completed == 0)
        if there is None:
            if not pairs:
                ending = "line_search_failed"
                break
            pairs, products.pairs_made = [], 0
            continue
        before, here = here, there
        completed += 1
        if completed > iterations:
            ending = "iteration_limit"
            break
        size = max(abs(before.value), abs(here.value), 1.0)
        if before.value - here.value <= least_decrease * size:
            break
        step, change = here.x - before.x, here.gradient - before.gradient
        if step @ change > EPSILON * abs(step @ before.gradient):
            pairs = [*pairs, (step, change)][-_MEMORY:]
            products.pairs_made += 1
    return Minimum(here.x * scale, here.value, ending, completed, evaluations)


def _is_stationary(here: _Point, box: _Box) -> bool:
    down, up = here.gradient > _NO_PULL, here.gradient < -_NO_PULL
    return not ((down & (here.x > box.lower)).any() or (up & (here.x < box.upper)).any())


def _advance(
    evaluate: Callable[[Floats], _Point],
    here: _Point,
    pairs: list[_Pair],
    products: _Products,
    box: _Box,
    *,
    is_first: bool,
) -> _Point | None:
    """One iteration: aim by the quadratic model, then search along that line."""
    try:
        with np.errstate(invalid="raise", divide="raise"):
            target = _aim(here, pairs, products, box)
    except (FloatingPointError, np.linalg.LinAlgError):  # rounding has spoilt the model
        return None
    direction = target - here.x
    slope = float(here.gradient @ direction)
    if slope >= 0:
        return None
    room = float(box.reach(here.x, direction).min())
    latest = here

    def try_step(step: float) -> Trial:
        nonlocal latest
        latest = evaluate(target if step == 1 else here.x + step * direction)
        return Trial(step, latest.value, float(latest.gradient @ direction))

    longest = 1.0 if is_first else min(max(room, 1.0), _LONGEST_STEP)
    return latest if line_search(try_step, Trial(0.0, here.value, slope), longest) else None


def _aim(here: _Point, pairs: list[_Pair], products: _Products, box: _Box) -> Floats:
    """From the Cauchy point towards the model's minimum, as far as the first bound."""
    hessian = _Hessian(pairs, len(here.x))
    target, free = _cauchy_point(here, hessian, box)
    products.note(pairs, free)
    if not pairs or not free.any():
        return target
    model_gradient = here.gradient + hessian.times(target - here.x)
    direction = np.zeros(len(target))
    if products.out_of_date:
        direction[free] = -products.solve(pairs, hessian.theta, free, model_gradient[free])
    else:
        direction[free] = -hessian.solve(free, model_gradient[free])
    reach = box.reach(target, direction)
    first = reach.argmin()
    if reach[first] >= 1:
        return target + direction
    target += max(reach[first], 0.0) * direction
    target[first] = box.wall(direction)[first]
    return target


def _cauchy_point(here: _Point, hessian: _Hessian, box: _Box) -> tuple[Floats, Flags]:
    """The model's first minimum along the projected steepest descent, and who is free there."""
    direction = -here.gradient
    wall, reach = box.wall(direction), box.reach(here.x, direction)
    at_bound = (here.x <= box.lower) | (here.x >= box.upper)
    free = (reach > 0) & ~(at_bound & (direction == 0))
    direction[~free] = 0
    point, travelled = here.x.copy(), 0.0
    for variable in np.argsort(reach, kind="stable"):
        if not free[variable]:
            continue
        if not direction.any():
            break
        pushed = hessian.times(direction)
        slope = here.gradient @ direction + (point - here.x) @ pushed
        # Negative where the model already rises: then even a variable that ties stays free.
        to_minimum = float(-slope / (direction @ pushed))
        to_bound = float(reach[variable]) - travelled
        point += max(min(to_minimum, to_bound), 0.0) * direction
        if to_minimum < to_bound:
            break
        point[variable], direction[variable], free[variable] = wall[variable], 0.0, False
        travelled = reach[variable]
    return point, free
