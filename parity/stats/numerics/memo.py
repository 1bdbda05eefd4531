"""Costly results that the stages of one screening would otherwise each find for themselves."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from typing import Any, TypeVar

import numpy as np

from parity.stats.inputs import Floats

Outcome = TypeVar("Outcome")

_memo: ContextVar[dict[object, Any] | None] = ContextVar("memo", default=None)


@contextmanager
def remembering() -> Iterator[None]:
    """Nothing is remembered outside this, and all is forgotten at its end."""
    token = _memo.set({})
    try:
        yield
    finally:
        _memo.reset(token)


def memo() -> dict[object, Any] | None:
    return _memo.get()


def once(question: Hashable, matrix: Floats, answer: Callable[[], Outcome]) -> Outcome:
    """While `remembering`, a question is not answered twice running for the same matrix."""
    if (known := memo()) is None:
        return answer()
    last: tuple[Floats, Outcome] | None = known.get(question)
    if last is None or not np.array_equal(last[0], matrix):
        last = known[question] = matrix.copy("K"), answer()
    return deepcopy(last[1])
