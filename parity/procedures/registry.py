"""Every procedure. Runs, the suite, migration and the tests all go through this one list."""

import pkgutil
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from parity import procedures
from parity.errors import InputError
from parity.procedures.declaration import Procedure

PROCEDURES: Mapping[str, Procedure] = {
    declared.name: declared
    for module in pkgutil.iter_modules(procedures.__path__, "parity.procedures.")
    for declared in vars(import_module(module.name)).values()
    if isinstance(declared, Procedure)
}


def procedure_for(function: str | Callable[..., Any]) -> Procedure:
    """By name, or by the Python function itself."""
    for procedure in PROCEDURES.values():
        if function in (procedure.name, procedure.python):
            return procedure
    name = getattr(function, "__name__", function)
    raise InputError(f"{name!r} is not checked against R. These are: {', '.join(PROCEDURES)}.")
