"""The translations of R's functions, by subject."""

import pkgutil
from importlib import import_module


def declare() -> None:
    """A module declares its rules when it is imported."""
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
