"""Every procedure. Runs, the suite, migration and the tests all go through this one list."""

from collections.abc import Callable, Mapping
from typing import Any

from parity.errors import InputError
from parity.procedures.cor import COR
from parity.procedures.declaration import Procedure

_DECLARED = (COR,)

PROCEDURES: Mapping[str, Procedure] = {procedure.name: procedure for procedure in _DECLARED}


def procedure_for(function: str | Callable[..., Any]) -> Procedure:
    """By name, or by the Python function itself."""
    for procedure in _DECLARED:
        if function in (procedure.name, procedure.python):
            return procedure
    name = getattr(function, "__name__", function)
    raise InputError(f"{name!r} is not checked against R. These are: {', '.join(PROCEDURES)}.")
