"""The client of the R worker. R runs in its own process, so nothing it does can end this one."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self, cast

from parity.bundled import bundled
from parity.conda import InstallFailed
from parity.errors import RUnavailable
from parity.rbridge import wire
from parity.rbridge.installations import SYSTEM, Installation, add_packages, added_library

TIME_LIMIT = 1800.0
_START_LIMIT = 120.0
_PICKLE = 5  # as in worker.py
# Only Linux is sure to have C.UTF-8. R sorts text in the same order under both.
_UTF8 = "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8"
_WINDOWS_CRASH = 0xC0000000
_LOCALE = {"LC_ALL": _UTF8, "LANGUAGE": "en", "TZ": "UTC"}
# Idle BLAS threads spin, and would take the cores of Python and the other R. One thread also sums
# in the same order on every machine.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Reply:
    """What one call gave: its value or R's error, and R's warnings and messages."""

    value: Any
    error: str | None
    warnings: list[str]


class RSession:
    """A running R. Use it in a `with` block. Once R is lost, every call raises `RUnavailable`."""

    def __init__(self, installation: Installation, time_limit: float = TIME_LIMIT) -> None:
        self.spec = installation.spec
        self.time_limit = time_limit
        self.scripts_used: set[str] = {"bridge.R"}
        self._remedy = installation.remedy
        self.lost: str | None = None
        self._versions: dict[str, str] = {}
        self._turn = threading.Lock()
        self._cleanup = ExitStack()
        scratch = self._cleanup.enter_context(
            tempfile.TemporaryDirectory(prefix="parity-r-", ignore_cleanup_errors=True)
        )
        self._log = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        worker, bridge = Path(__file__).with_name("worker.py"), bundled("r_scripts") / "bridge.R"
        try:
            self._process = subprocess.Popen(
                [*installation.python, worker, bridge, scratch],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                cwd=scratch,
                env={**_ONE_THREAD, **installation.environment, **_LOCALE, "TMPDIR": scratch},
                start_new_session=True,
            )
        except OSError as error:
            self._cleanup.close()
            raise RUnavailable(f"R {self.spec} did not start: {error}. {self._remedy}") from error
        self._cleanup.callback(self._process.wait)
        self._cleanup.enter_context(suppress(OSError))  # A request may be left unsent.
        self._requests = self._cleanup.enter_context(cast(IO[bytes], self._process.stdin))
        self._answers = self._cleanup.enter_context(cast(IO[bytes], self._process.stdout))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop("R was stopped.")
        with self._turn:
            self._cleanup.close()

    def versions(self) -> dict[str, str]:
        """Of R, its packages and its BLAS. The first call waits until R has started."""
        if not self._versions and self.lost is None:
            try:
                reply = self._exchange("parity_versions", {}, ["versions.R"], _START_LIMIT)
                self._versions = reply.value or {}
                failure = reply.error
            except RUnavailable as error:
                failure = str(error)
            if failure is not None:
                self._stop(failure)
                self.lost = f"R {self.spec} did not start: {failure.rstrip('.')}. {self._remedy}"
        if not self._versions:
            raise RUnavailable(self.lost)
        return self._versions

    def provide(self, package: str) -> None:
        """Make a further package loadable, and record its version. A pinned R gets it installed."""
        if package in ("base", "stats", *self.versions()):
            return
        if self.spec != SYSTEM:
            try:
                add_packages(self.spec, [package])
            except InstallFailed as error:
                raise RUnavailable(str(error)) from error
            self.call(".libPaths", {"new": str(added_library(self.spec))})
        found = self.call("packageDescription", {"pkg": package, "fields": "Version"}).value
        if not isinstance(found, str):
            raise RUnavailable(f"R {self.spec} lacks the package {package}. Use the default R.")
        self._versions[package] = found

    def call(self, name: str, arguments: Mapping[str, object], *scripts: str) -> Reply:
        """Call an R function with named arguments, after sourcing scripts of `r_scripts/`."""
        self.versions()
        return self._exchange(name, arguments, scripts, self.time_limit)

    def _exchange(
        self, name: str, arguments: Mapping[str, object], scripts: Sequence[str], seconds: float
    ) -> Reply:
        paths = [str(bundled("r_scripts") / script) for script in scripts]
        request = wire.encode({"name": name, "arguments": arguments, "scripts": paths})
        late = f"R was stopped after {seconds:g} seconds on one call. Raise --time-limit."
        with self._turn:
            if self.lost is not None:
                raise RUnavailable(self.lost)
            self.scripts_used.update(scripts)
            alarm = threading.Timer(seconds, self._stop, [late])
            alarm.start()
            try:
                pickle.dump(request, self._requests, _PICKLE)
                self._requests.flush()
                answer = wire.decode(pickle.load(self._answers))
            except (EOFError, OSError, pickle.UnpicklingError) as error:
                raise RUnavailable(self.lost or self._stop(self._obituary())) from error
            except KeyboardInterrupt:
                self._stop("R was interrupted.")
                raise
            finally:
                alarm.cancel()
        return Reply(**answer)

    def _stop(self, reason: str) -> str:
        """Kill R and whatever it started. The first reason is the one that is kept."""
        if self.lost is None:
            self.lost = reason
            with suppress(ProcessLookupError, PermissionError):
                if sys.platform == "win32":
                    self._process.kill()  # The worker's job object ends the rest.
                else:
                    os.killpg(self._process.pid, signal.SIGKILL)
        return self.lost

    def _obituary(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        status = self._process.returncode or 0
        if status < 0:
            how = f"R crashed or was killed ({signal.Signals(-status).name})"
        elif status >= _WINDOWS_CRASH:
            how = f"R crashed (status {status:#x})"
        else:
            how = f"R quit before it answered (exit status {status})"
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return f"{how}; its last words: {lines[-1].strip()[:300]}" if lines else f"{how}."
