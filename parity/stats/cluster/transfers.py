"""The three searches of k-means.

Two of them visit one row at a time, and each move shifts two centres. Most visits move nothing, so
one matrix product clears most rows of a block, for as long as no centre has drifted far, and only
the rest are visited. Ties between distances are exact comparisons, so a close call is settled by
sums in R's order.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from math import inf, nan, sqrt
from operator import mul, sub

import numpy as np
from scipy.sparse import csc_array
from scipy.spatial.distance import cdist

from parity.errors import Refusal
from parity.stats.inputs import Floats, Integers

_QUICK_VISITS_PER_ROW = 50
_MAX_CELLS = 2**17
# Visiting this many rows that will probably stay costs as much as clearing another block.
_SPARE_VISITS = 64


class Points:
    """The rows, also in a form whose product with `like(centres)` is the squared distances."""

    def __init__(self, x: Floats) -> None:
        self.x, self.mean = np.ascontiguousarray(x), x.mean(axis=0)
        self.lifted = np.ones((len(x), x.shape[1] + 2))
        centred = np.subtract(self.x, self.mean, out=self.lifted[:, :-2])
        self.lifted[:, -2] = np.einsum("ij,ij->i", centred, centred)
        centred *= -2
        self.span = 2 * sqrt(self.lifted[:, -2].max())
        """No row is farther than this from any mean of rows."""
        self.rounding = 1e-14 * self.lifted.shape[1] * self.span * self.span
        """Far more than such a square can be wrong by."""

    def like(self, centres: Floats) -> Floats:
        lifted, centred = np.ones((len(centres), self.lifted.shape[1])), centres - self.mean
        lifted[:, :-2], lifted[:, -1] = centred, np.vecdot(centred, centred)
        return lifted


class Partition:
    """The state of one search. `centres` has a row for each cluster."""

    def __init__(self, points: Points, start: Floats) -> None:
        self.points, self.x, self.rows = points, points.x, len(points.x)
        self.centres = start.copy()
        self.home: Integers = np.full(self.rows, -1)
        self.sizes: Floats = np.zeros(len(start))
        self.passes, self.converged = 0, False

    def distances(self, rows: slice | Integers = slice(None)) -> Floats:
        """Squared, rows by clusters. An empty cluster has no centre, and is nearest to no row."""
        squares = cdist(self.x[rows], self.centres, "sqeuclidean")
        squares[:, np.isnan(self.centres[:, 0])] = inf
        return squares

    def nearest(self) -> Integers:
        """Each row's centre. Only a close call needs `distances`."""
        points, found = self.points, np.empty(self.rows, dtype=int)
        lifted, step = points.like(self.centres), _MAX_CELLS // len(self.sizes) + 1
        # The first centres may lie anywhere.
        rounding = points.rounding + 1e-14 * lifted.shape[1] * np.fmax.reduce(lifted[:, -1])
        for start in range(0, self.rows, step):
            squares = lifted @ points.lifted[start : start + step].T
            near = squares <= np.fmin.reduce(squares) + rounding
            count, place = np.array([np.ones(len(near)), np.arange(len(near))]) @ near
            found[start : start + step] = np.where(count == 1, place, -1)
        close = np.flatnonzero(found < 0)
        found[close] = self.distances(close).argmin(axis=1)
        return found

    def recentre(self) -> None:
        shape = len(self.sizes), self.rows
        self.sizes = np.bincount(self.home, minlength=shape[0]).astype(float)
        members = csc_array((np.ones(self.rows), self.home, np.arange(self.rows + 1)), shape)
        self.centres = members @ self.x / np.where(self.sizes, self.sizes, nan)[:, None]

    @cached_property
    def withinss(self) -> Floats:
        """Of the final partition."""
        self.recentre()
        apart = self.x - self.centres[self.home]
        # scipy adds from the first term to the last. numpy would add them pairwise.
        squares = cdist(np.zeros((1, apart.shape[1])), apart, "sqeuclidean")[0]
        return np.bincount(self.home, squares, len(self.sizes)).astype(float)


class _Visits:
    """The centres as they move, and the rows that must be looked at because of that."""

    def __init__(self, state: Partition, *, weighted: bool) -> None:
        self.state, self._points, self._weighted = state, state.points, weighted
        self.centres, count = list(state.centres), len(state.sizes)
        self.sizes: list[float] = state.sizes.tolist()
        self.gains, self.losses = [1.0] * count, [1.0] * count
        """What a squared distance counts for, to a cluster that a row joins and one it leaves."""
        self._lifted = self._points.like(state.centres)
        self._centred = list(self._lifted[:, :-2])
        self._before: dict[int, tuple[Floats, float, float]] = {}
        """Of each centre that has moved since the block was cleared: itself, square and weight."""
        self._drift = 0.0
        """No gap between two weighted distances has changed by more since then."""
        self._block, self._widest = 4 * _SPARE_VISITS, max(_MAX_CELLS // count, _SPARE_VISITS)
        for cluster in range(count):
            self.moved(cluster, self.sizes[cluster])

    def moved(self, cluster: int, size: float) -> None:
        """Take note that a centre has been changed in place."""
        centred = self._centred[cluster]
        if cluster not in self._before:
            weight = sqrt(self.losses[cluster])
            self._before[cluster] = centred.copy(), self._lifted.item(cluster, -1), weight
        np.subtract(self.centres[cluster], self._points.mean, centred)
        self._lifted[cluster, -1] = square = float(centred.dot(centred))
        self.sizes[cluster] = size
        if self._weighted:
            self.gains[cluster] = size / (size + 1)
            self.losses[cluster] = size / (size - 1) if size > 1 else nan
        # By the triangle inequality, a distance to the centre changes by no more than it moves.
        earlier, its_square, weight = self._before[cluster]
        shift = sqrt(abs(square + its_square - 2 * float(centred.dot(earlier))))
        reweighting = abs(sqrt(self.losses[cluster]) - weight) * self._points.span
        if not (drift := 2 * (weight * shift + reweighting)) <= self._drift:
            self._drift = drift if drift == drift else inf

    def doubtful(self, margins: Callable[[slice, Floats], Floats]) -> Iterator[int]:
        """One pass over the rows, without those that the moves made so far cannot have affected.

        `margins` is given a block and its squared distances, clusters by rows. It says how far the
        gap between two weighted distances may change before each row's visit would go otherwise.
        """
        state, points, at = self.state, self.state.points, 0
        while at < state.rows:
            self._before.clear()
            block = slice(at, min(at + self._block, state.rows))
            gaps = margins(block, self._lifted @ points.lifted[block].T)
            gaps -= 4 * sqrt(points.rounding)
            gaps[np.isnan(gaps)] = -inf
            visits = np.count_nonzero(gaps <= 0) + _SPARE_VISITS
            cut = float(np.partition(gaps, visits)[visits]) if visits < len(gaps) else inf
            near, self._drift = (gaps <= cut).nonzero()[0], 0.0
            for row, gap in zip((near + at).tolist(), gaps[near].tolist(), strict=True):
                if gap > self._drift:
                    continue
                yield row
                if self._drift > cut:
                    self._block = max((self._block + row - at) // 2, _SPARE_VISITS)
                    at = row + 1
                    break
            else:
                at, self._block = block.stop, min(self._block * 3 // 2, self._widest)

    def roughly(self, row: int) -> list[float]:
        """A row's squared distances, to within the points' `rounding`."""
        squares: list[float] = self._lifted.dot(self._points.lifted[row]).tolist()
        return squares

    def exactly(self, row: int) -> list[float]:
        squares: list[float] = self.state.distances(slice(row, row + 1))[0].tolist()
        return squares

    def squares(self, row: int, weights: list[float]) -> list[float]:
        """Exact only where two are close when weighted."""
        squares = self.roughly(row)
        ranked = sorted(map(mul, squares, weights))
        apart = min(map(sub, ranked[1:], ranked), default=inf) > 2 * self._points.rounding
        return squares if apart and sum(ranked) < inf else self.exactly(row)


def lloyd(state: Partition, most: int) -> Partition:
    for state.passes in range(1, most + 1):
        nearest = state.nearest()
        state.converged = np.array_equal(nearest, state.home)
        if state.converged:
            return state
        state.home = nearest
        state.recentre()
    state.passes += 1
    return state


def macqueen(state: Partition, most: int) -> Partition:
    def margins(block: slice, squares: Floats) -> Floats:
        cells = state.home[block], np.arange(squares.shape[1])
        own, squares[cells] = squares[cells], inf
        return np.asarray(np.sqrt(np.fmin.reduce(squares)) - np.sqrt(own))

    state.home = state.nearest()
    state.recentre()
    visits = _Visits(state, weighted=False)
    centres, sizes = visits.centres, visits.sizes
    while not state.converged and state.passes < most:
        state.passes, state.converged = state.passes + 1, True
        for row in visits.doubtful(margins):
            old, squares = state.home.item(row), visits.squares(row, visits.gains)
            if (new := squares.index(min(squares))) == old:
                continue
            state.home[row], state.converged = new, False
            for cluster, step in ((old, -1), (new, 1)):
                size = sizes[cluster] + step
                centres[cluster] += (state.x[row] - centres[cluster]) / (step * size or nan)
                visits.moved(cluster, size)
    state.passes += not state.converged
    return state


def hartigan_wong(state: Partition, most: int) -> Partition:
    search = _HartiganWong(state)
    for state.passes in range(1, most + 1):
        state.converged = search.optimal_transfers()
        if state.converged or not search.quick_transfers():
            return state
        if len(state.sizes) == 2:
            state.converged = True
            return state
    state.passes += 1
    return state


class _HartiganWong:
    """A row moves if its cluster loses more sum of squares than another would gain."""

    def __init__(self, state: Partition) -> None:
        self.state, count = state, len(state.sizes)
        state.home, self.second = state.distances().argsort(axis=1, kind="stable")[:, :2].T.copy()
        state.recentre()
        if not state.sizes.all():
            raise Refusal("No row is nearest to one of the centres. Give others.", "out_of_range")
        self.visits = _Visits(state, weighted=True)
        self.live = [state.rows + 1] * count
        """The visit, counted from 1, up to which each cluster has changed since the last pass."""
        self.changed = [0] * count
        """The same for the quick transfers."""
        self.last_move = 0
        """The visit at which a row last moved, counted from the start of this pass."""

    def optimal_transfers(self) -> bool:
        """One pass that tries every cluster. True once all rows in a row have stayed put."""
        state, rows, live = self.state, self.state.rows, self.live
        gains, losses = self.visits.gains, self.visits.losses
        before, self.changed = self.second.copy(), [0] * len(live)

        def margins(block: slice, squares: Floats) -> Floats:
            """Also notes each row's best other cluster, which holds unless it is visited."""
            home, at = state.home[block], np.arange(squares.shape[1])
            loss, squares[home, at] = np.sqrt(squares[home, at] * np.take(losses, home)), inf
            squares *= np.array(gains)[:, None]
            best = self.second[block] = squares.argmin(axis=0)
            gain, squares[best, at] = np.sqrt(squares[best, at]), inf
            ends = np.array(live)
            tried = (best == before[block]) | (
                at + block.start + 1 < np.maximum(ends[home], ends[best])
            )
            return np.asarray(np.minimum(gain - loss, np.sqrt(squares.min(axis=0)) - gain) * tried)

        for row in self.visits.doubtful(margins):
            if row >= self.last_move + rows:
                break
            home, first = state.home.item(row), before.item(row)
            self.second[row] = other = first
            if self.visits.sizes[home] == 1:
                continue
            weights = gains.copy()
            weights[home] = losses[home]
            squares, all_live = self.visits.squares(row, weights), row + 1 < live[home]
            gain = squares[first] * gains[first]
            for at, square in enumerate(squares):
                if (
                    square < gain / gains[at]
                    and home != at != first
                    and (all_live or row + 1 < live[at])
                ):
                    gain, other = square * gains[at], at
            self.second[row] = other
            if gain < squares[home] * losses[home]:
                self._move(row, home, other)
                self.last_move = self.changed[home] = self.changed[other] = row + 1
                live[home] = live[other] = rows + row + 1
        self.last_move -= rows
        self.live = [end - rows for end in live]
        return self.last_move + rows <= 0

    def quick_transfers(self) -> bool:
        """Passes that try each row's second cluster alone. False if they never come to rest."""
        state, rows, changed = self.state, self.state.rows, self.changed
        gains, losses, close = self.visits.gains, self.visits.losses, 4 * state.points.rounding
        done, rest, limit = 0, rows, _QUICK_VISITS_PER_ROW * rows - 1

        def margins(block: slice, squares: Floats) -> Floats:
            home, other, width = state.home[block], self.second[block], squares.shape[1]
            at = np.arange(width)
            loss = squares.take(home * width + at) * np.array(losses).take(home)
            gain = squares.take(other * width + at) * np.array(gains).take(other)
            return np.asarray(np.sqrt(gain) - np.sqrt(loss))

        while done < min(rest, limit):
            for row in self.visits.doubtful(margins):
                if (visit := done + row + 1) > rest or visit > limit:
                    break
                home, other = state.home.item(row), self.second.item(row)
                if visit >= changed[home] and visit >= changed[other]:
                    continue
                for measure in (self.visits.roughly, self.visits.exactly):
                    squares = measure(row)
                    square, bound = squares[other], squares[home] * losses[home] / gains[other]
                    if abs(square - bound) > close:
                        break
                if square < bound:
                    self._move(row, home, other)
                    rest = changed[home] = changed[other] = visit + rows
                    self.last_move, self.live[home], self.live[other] = 0, rows + 1, rows + 1
            done += rows
        return rest <= limit

    def _move(self, row: int, old: int, new: int) -> None:
        self.state.home[row], self.second[row] = new, old
        point, visits = self.state.x[row], self.visits
        for cluster, step, shift in ((old, -1, np.subtract), (new, 1, np.add)):
            centre, size = visits.centres[cluster], visits.sizes[cluster]
            centre *= size
            shift(centre, point, centre)
            centre /= size + step
            visits.moved(cluster, size + step)
