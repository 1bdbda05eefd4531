"""How long work tells the user where it is."""

from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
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


class _Watcher(Progress):
    def __init__(self, progress: Progress) -> None:
        self._progress, self.label, self.counting = progress, "", False

    def say(self, sentence: str) -> None:
        self._progress.say(sentence)

    def step(self, label: str, done: float = 0, total: float | None = None) -> None:
        self.label = label
        self._progress.step(label, done, total)


_watcher: ContextVar[_Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(progress: Progress) -> Iterator[Progress]:
    """Meanwhile, `tracked` loops count towards the latest step that the yielded one was told of."""
    token = _watcher.set(watcher := _Watcher(progress))
    try:
        yield watcher
    finally:
        _watcher.reset(token)


def tracked(items: Iterable[Item], total: int | None = None) -> Iterator[Item]:
    """The items of a loop that may be long. Of loops within loops, the outermost is counted."""
    watcher = _watcher.get()
    if watcher is None or watcher.counting:
        yield from items
        return
    watcher.counting, total = True, len(items) if isinstance(items, Sized) else total
    try:
        for done, item in enumerate(items):
            watcher.step(watcher.label, done, total)
            yield item
    finally:
        watcher.counting = False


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
