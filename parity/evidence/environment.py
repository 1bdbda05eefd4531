"""The circumstances of a run: when, and with which software."""

import hashlib
import os
import platform
from datetime import UTC, datetime
from importlib.metadata import version

import numpy as np

from parity.errors import InputError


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


def run_id(created: datetime, *facts: str) -> str:
    digest = hashlib.sha256("\0".join([created.isoformat(), *facts]).encode()).hexdigest()
    return f"{created:%Y%m%d}-{digest[:8]}"


def python_environment() -> dict[str, str]:
    blas = np.show_config(mode="dicts")["Build Dependencies"]["blas"]
    return {
        "r-parity": version("r-parity"),
        "Python": platform.python_version(),
        **{name: version(name) for name in ("numpy", "scipy", "pandas")},
        "BLAS": f"{blas['name']} {blas.get('version', '')}".strip(),
        "platform": f"{platform.system()} {platform.machine()}",
    }
