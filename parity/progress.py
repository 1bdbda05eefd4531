"""How long work tells the user where it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress as Bars


class Progress:
    """Says nothing. `terminal_progress` gives one that does."""

    def say(self, sentence: str) -> None:
        """Something that the user should read, and that stays on the screen."""

    def step(self, label: str, done: float = 0, total: float | None = None) -> None:
        """The work in hand, and how much of it is done where that is known."""


SILENT = Progress()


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
