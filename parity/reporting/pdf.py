"""From HTML to PDF, in a process of its own.

Layout is pure Python, so threads would only take turns. And the system's loader must be told at a
process's start where Pango is, if it is the one that r-parity installed.
"""

import atexit
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any, NamedTuple, Self, cast

from parity import conda
from parity.errors import ParityError
from parity.progress import SILENT, Progress

_PANGO = "pango"


class PdfUnavailable(ParityError):
    """This machine cannot print the report, for want of Pango or a font. The HTML is whole."""


class DrawnFigures(NamedTuple):
    """What the pages were laid out without. A figure is fetched only when its page is painted."""

    fonts: str
    by_address: Mapping[str, str]


def render_pdf(
    html: str, created: datetime | str, attachments: Mapping[str, bytes] | None = None
) -> bytes:
    with Printer() as printer:
        printer.lay_out(html)
        printer.paint(created, DrawnFigures("", {}), list(attachments or {}))
        return printer.pdf(attachments or {})


class Printer:
    """Prints one report while its caller goes on. Use it in a `with` block."""

    def __init__(self, progress: Progress = SILENT) -> None:
        self._progress = progress
        self._problem: str | None = None
        self._done = False
        self._worker = _idle_worker() or _Worker()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._done:
            _idle.append(self._worker)
        else:
            self._worker.close()

    def lay_out(self, html: str) -> None:
        """Starts on the pages. If the system has no Pango, one is installed first."""
        if self._worker.pango_problem() and not self._worker.has_our_pango:
            try:
                conda.install(_PANGO, [_PANGO], self._progress, "Pango")
            except conda.InstallFailed as error:
                self._problem = f"There is no PDF, because this system has no Pango. {error}"
                return
            self._worker.close()
            self._worker = _Worker()
        self._problem = self._worker.pango_problem()
        if self._problem is None:
            self._worker.send(html)

    def paint(
        self, created: datetime | str, figures: DrawnFigures, attached: Sequence[str]
    ) -> None:
        """`created` is in UTC, as the evidence has it. `attached` names the attachments."""
        if self._problem is None:
            self._worker.send((created, figures, attached))

    def pdf(self, attachments: Mapping[str, bytes]) -> bytes:
        """The same page, date and attachments give the same bytes."""
        if self._problem:
            raise PdfUnavailable(self._problem)
        self._worker.send(attachments)
        printed: bytes | ParityError = self._worker.receive()
        self._done = True
        if isinstance(printed, ParityError):
            raise printed
        return printed


def pango_folder() -> Path:
    return conda.prefix(_PANGO)


def pango_problem() -> str | None:
    """Why no PDF can be printed without a download, or None."""
    with _Worker() as worker:
        return worker.pango_problem()


class _Worker(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self.has_our_pango = pango_folder().is_dir()
        self._greeting: list[str | None] = []
        self._log = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        # It imports from where this process does, and keeps no folder of the user's in use.
        paths = [str(Path(path).absolute()) for path in sys.path]
        # WeasyPrint unpacks the fonts into the temporary folder, and a killed process leaves them.
        scratch = self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths), "TMPDIR": scratch}
        if self.has_our_pango:
            environment |= _finding(pango_folder())
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "parity.reporting.pdf_worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=Path(sys.executable).anchor,
            env=environment,
        )
        self.callback(self._process.wait)
        self.enter_context(suppress(OSError))  # A request may be left unsent.
        self._requests = self.enter_context(cast(IO[bytes], self._process.stdin))
        self._answers = self.enter_context(cast(IO[bytes], self._process.stdout))
        self.callback(self._process.kill)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def pango_problem(self) -> str | None:
        self._greeting = self._greeting or [self.receive()]
        (error,) = self._greeting
        return error and (
            f"There is no PDF, because the Pango in {pango_folder()} does not load: {error[:300]}. "
            "Delete that folder, and it is installed afresh."
        )

    def send(self, request: object) -> None:
        with suppress(OSError):  # `receive` says why.
            pickle.dump(request, self._requests)
            self._requests.flush()

    def receive(self) -> Any:
        try:
            return pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)
            self._log.seek(0)
            last_words = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            status = self._process.returncode
            raise RuntimeError(f"printing ended with status {status}. {last_words}") from None


def _finding(pango: Path) -> dict[str, str]:
    """Each system reads its own variable, and passes over the others."""
    searched = [str(pango / "lib"), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    return {
        "LD_LIBRARY_PATH": os.pathsep.join(searched),
        "DYLD_FALLBACK_LIBRARY_PATH": str(pango / "lib"),
        "WEASYPRINT_DLL_DIRECTORIES": str(conda.programs(pango)),
        "FONTCONFIG_PATH": str(conda.programs(pango).parent / "etc" / "fonts"),
    }


# Starting takes a second, so a program that prints many reports keeps its workers.
_idle: list[_Worker] = []


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)


def start_printers(count: int) -> None:
    """So that they are ready by the time that there is something to print."""
    _idle.extend([_Worker() for _ in range(count - len(_idle))])


def _idle_worker() -> _Worker | None:
    with suppress(IndexError):
        while not (worker := _idle.pop()).is_alive():
            worker.close()
        return worker
    return None


@atexit.register
def dismiss_idle_workers() -> None:
    while _idle:
        _idle.pop().close()
