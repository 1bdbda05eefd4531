"""R's default random stream: the Mersenne Twister, normals by inversion, sampling by rejection."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias, Union

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from parity.errors import InputError
from parity.stats.inputs import Floats, check_count

Seed: TypeAlias = Union[int, Sequence[int], NDArray[np.integer], "RandomStream"]
"""The argument of `set.seed`, the whole of R's `.Random.seed`, or a stream to draw from."""

_DEFAULT_KINDS = 10403  # the first word of .Random.seed: Mersenne-Twister, Inversion, Rejection
_STATE_WORDS = 624
_DISCARDED = 51
_LARGEST_SEED = 2**31 - 1
_SMALLEST_UNIFORM = 0.5 / (2**32 - 1)  # R's stand-in for a draw of exactly zero
_BLOCK = 2**15  # normals made at a time, so that the intermediate arrays stay in cache


class RandomStream:
    """The draws that follow R's `set.seed(seed)`.

    Give one stream as the `seed` of several calls, and each goes on where the last one stopped, as
    calls in R do.

    Parameters
    ----------
    seed : int or sequence of int, optional
        The argument of `set.seed`, or all of `.Random.seed`. By default, the system's entropy.

    References
    ----------
    Matsumoto, M. and Nishimura, T. (1998). Mersenne Twister. ACM Transactions on Modeling and
    Computer Simulation, 8, 3-30.

    Examples
    --------
    >>> import parity
    >>> parity.RandomStream(1).sample(10, 3) + 1
    array([9, 4, 7])
    """

    _generator: np.random.Generator

    def __init__(self, seed: Seed | None = None) -> None:
        if isinstance(seed, RandomStream):
            self._generator = seed._generator
            return
        twister = np.random.MT19937()
        if seed is not None:
            key, position = _saved_state(seed) if np.ndim(seed) else _seeded_state(seed)
            twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": position}}
        self._generator = np.random.Generator(twister)

    def uniform(self, size: int) -> Floats:
        """`runif(size)`."""
        return _to_uniform(self._words(size))

    def normal(self, size: int) -> Floats:
        """`rnorm(size)`."""
        return self.deferred_normal(size)()

    def deferred_normal(self, size: int) -> Callable[[], Floats]:
        """Draw now, and leave the costly inversion to one later call, from any thread."""
        # Each takes two words, since 32 bits are too few for the tails.
        return partial(_to_normal, self._words(2 * size))

    def sample(
        self, count: int, size: int | None = None, *, replace: bool = False
    ) -> NDArray[np.int64]:
        """`sample(count, size, replace) - 1`: positions from zero."""
        size = count if size is None else size
        if count < 1 or (size > count and not replace):
            raise InputError(f"Cannot draw {size} of {count} items. Draw fewer, or replace them.")
        if replace:
            return self._positions(count, size)
        # One word at a time, since each draw has its own range. Arrays would only slow that down.
        pool, word = np.arange(count), self._generator.bit_generator.random_raw
        drawn = np.empty(size, dtype=np.int64)
        for turn in range(size):
            left = position = count - turn
            bits = (left - 1).bit_length()
            while position >= left:
                position = 0
                for _ in range(bits // 16 + 1):
                    position = position << 16 | word() >> 16
                position &= (1 << bits) - 1
            drawn[turn], pool[position] = pool[position], pool[left - 1]
        return drawn

    def _positions(self, count: int, size: int) -> NDArray[np.int64]:
        bits = (count - 1).bit_length()
        positions = np.empty(size, dtype=np.int64)
        filled = 0
        # Each round draws only as many as are still needed, so the stream never runs ahead of R's.
        while filled < size:
            needed = size - filled
            halves = self._words(needed * (bits // 16 + 1)).reshape(needed, -1) >> 16
            candidates = halves[:, 0].astype(np.int64)
            for half in halves.T[1:]:
                candidates = candidates << 16 | half
            candidates &= (1 << bits) - 1
            accepted = candidates[candidates < count]
            positions[filled : filled + len(accepted)] = accepted
            filled += len(accepted)
        return positions

    def _words(self, size: int) -> NDArray[np.uint32]:
        return self._generator.integers(2**32, size=size, dtype=np.uint32)


def _to_uniform(words: NDArray[np.uint32]) -> Floats:
    uniform = words.astype(np.float64)
    uniform *= 2.0**-32
    return np.maximum(uniform, _SMALLEST_UNIFORM, out=uniform)


def _to_normal(words: NDArray[np.uint32]) -> Floats:
    """Each draw takes the place of its two words."""
    draws = words.view(np.float64)
    for start in range(0, len(draws), _BLOCK):
        pairs = words[2 * start : 2 * (start + _BLOCK)]
        uniform = _to_uniform(pairs[1::2])
        uniform += pairs[::2] >> 5
        uniform *= 2.0**-27
        ndtri(uniform, out=draws[start : start + _BLOCK])
    return draws


def _seeded_state(seed: object) -> tuple[NDArray[np.uint32], int]:
    words = [check_count("seed", seed, least=-_LARGEST_SEED)]
    if words[0] > _LARGEST_SEED:
        raise InputError(f"seed={seed!r} is too large. R takes seeds up to {_LARGEST_SEED}.")
    for _ in range(_DISCARDED + _STATE_WORDS):
        words.append((69069 * words[-1] + 1) % 2**32)
    return np.array(words[-_STATE_WORDS:], dtype=np.uint32), _STATE_WORDS


def _saved_state(seed: object) -> tuple[NDArray[np.uint32], int]:
    words = np.asarray(seed, dtype=np.int64)
    shaped = words.shape == (_STATE_WORDS + 2,)
    if not (shaped and words[0] == _DEFAULT_KINDS and 0 <= words[1] <= _STATE_WORDS):
        raise InputError(
            "seed is not a .Random.seed of R's default generator. Give one whole number, or the "
            f"{_STATE_WORDS + 2} numbers that start with {_DEFAULT_KINDS}."
        )
    return words[2:].astype(np.uint32), int(words[1])
