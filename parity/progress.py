"""How long work tells the user where it is."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress as Bars


class Progress:
    """Says nothing. `terminal_progress` gives one that does."""

    def say(self, sentence: str) -> None:
        """Something that the user should read, and that stays on the screen."""

    def step(self, label: str, done: float = 0, total: float | None = None) -> None:
        """The work in hand, and how much of it is done where that is known."""


SILENT = Progress()

Item = TypeVar("Item")
_watcher: ContextVar[Callable[[float, float], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(progress: Progress, label: str) -> Iterator[None]:
    """A step whose loops lie in functions that know nothing of `progress`. See `tracked`."""
    progress.step(label)
    token = _watcher.set(partial(progress.step, label))
    try:
        yield
    finally:
        _watcher.reset(token)


def tracked(items: Iterable[Item], total: int) -> Iterator[Item]:
    """The items, counted off in the step that is being watched, if there is one."""
    watcher = _watcher.get()
    for done, item in enumerate(items):
        if watcher:
            watcher(done, total)
        yield item


class _TerminalProgress(Progress):
    def __init__(self, bars: "Bars") -> None:
        self._bars = bars
        self._label = ""

    def say(self, sentence: str) -> None:
        self._bars.console.print(sentence, markup=False, highlight=False, soft_wrap=True)

    def step(self, label: str, done: float = 0, total: float | None = None) -> None:
        if label != self._label:
            self._label = label
            for finished in self._bars.task_ids:
                self._bars.remove_task(finished)
            self._bars.add_task(label, total=total)
        for task in self._bars.task_ids:
            self._bars.update(task, completed=done, total=total)


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """One bar on standard error, gone when the work ends. A log file gets the sentences alone."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, emoji=False)
    with progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        console=console,
        transient=True,
        disable=not console.is_interactive,
    ) as bars:
        yield _TerminalProgress(bars)
