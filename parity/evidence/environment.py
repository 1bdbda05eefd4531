"""The circumstances of a run: when, and with which software."""

import hashlib
import os
import platform
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import numpy as np

from parity.errors import InputError
from parity.evidence.record import Evidence, Kind, run_id


def new_evidence(kind: Kind, command: str, **parts: Any) -> Evidence:
    """The record of a command, stamped with the time and the versions."""
    created = now().isoformat().replace("+00:00", "Z")
    stamp: dict[str, Any] = {"run_id": "", "created": created, "environment": python_environment()}
    return with_run_id(Evidence(kind=kind, command=command, **(stamp | parts)))


def with_run_id(evidence: Evidence) -> Evidence:
    """The id is the day and a hash of the rest, so that equal runs have equal ids."""
    digest = hashlib.sha256(evidence.model_dump_json(exclude={"run_id"}).encode()).hexdigest()
    return evidence.model_copy(update={"run_id": run_id(evidence.created, digest)})


def now() -> datetime:
    """The present, or SOURCE_DATE_EPOCH, which makes the outputs repeat byte for byte."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    if not epoch:
        return datetime.now(UTC).replace(microsecond=0)
    try:
        return datetime.fromtimestamp(int(epoch), UTC)
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"SOURCE_DATE_EPOCH={epoch} is not a time. Give whole seconds since 1970."
        ) from None


def python_environment() -> dict[str, str]:
    blas = np.show_config(mode="dicts")["Build Dependencies"]["blas"]
    return {
        "r-parity": version("r-parity"),
        "Python": platform.python_version(),
        **{name: version(name) for name in ("numpy", "scipy", "pandas")},
        "BLAS": f"{blas['name']} {blas.get('version', '')}".strip(),
        "platform": f"{platform.system()} {platform.machine()}",
    }
