"""The options of the rotations: which rotation takes which, and their checks."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Any, TypedDict, TypeVar, get_args

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.stats.inputs import Data, Floats, check_count, check_number, numeric_frame, quoted
from parity.stats.numerics.random import Seed
from parity.stats.rotation.criteria import CRITERIA
from parity.stats.rotation.gradient_projection import Algorithm

Function = TypeVar("Function", bound=Callable[..., Any])


class Search(TypedDict, total=False):
    """What every rotation by gradient projection takes."""

    normalize: bool
    algorithm: Algorithm
    eps: float | None
    maxit: int | None
    randomstarts: int | None
    seed: Seed | None
    as_r: bool


class RotationOptions(TypedDict, total=False):
    """What a factor model hands on to its rotation, as R does through its dots."""

    eps: float | None
    gam: float | None
    kappa: float | None
    delta: float | None
    k: int | None
    pro_m: float | None
    target: Data | None
    tmat: Data | None


def spelt_out(function: Function) -> Function:
    """List the keywords of a function's `**options: Unpack[...]` in its signature."""
    declared = signature(function)
    *named, rest = declared.parameters.values()
    defaults = {"normalize": False, "algorithm": "bb", "as_r": False}
    named += [
        Parameter(name, Parameter.KEYWORD_ONLY, default=defaults.get(name), annotation=hint)
        for name, hint in get_args(rest.annotation)[0].__annotations__.items()
    ]
    vars(function)["__signature__"] = declared.replace(parameters=named)
    return function


def options_of(method: str) -> tuple[str, ...]:
    if method in CRITERIA:
        own = filter(None, [CRITERIA[method].option])
        return (*own, "eps", "maxit", "tmat", "randomstarts", "seed")
    return {"none": (), "varimax": ("eps",), "cluster": ("eps",)}.get(method, ("pro_m",))


def checked(
    method: str, unrotated: pd.DataFrame, given: dict[str, Any], *, oblique: bool
) -> dict[str, Any]:
    options = {name: value for name, value in given.items() if value is not None}
    for name in options.keys() - options_of(method):
        known = ", ".join(options_of(method)) or "none"
        raise InputError(f"The rotation {method!r} has no option {name}. Its options: {known}.")
    ranges = {"eps": (0, 1), "pro_m": (1, np.inf), "kappa": (0, 1), "gam": (-1e6, 1)}
    for name in options.keys() & ranges:
        check_number(name, options[name], *ranges[name])
    for name in options.keys() & {"maxit", "randomstarts", "k"}:
        options[name] = check_count(name, options[name], int(name == "k"))
    check_number("delta", options.get("delta", 1), 0, strictly=True)
    check_number("k", options.get("k", 1), 1, unrotated.size)
    if "target" in options_of(method):
        options["target"] = read_target("target", options.get("target"), unrotated)
    if "tmat" in options:
        start, size = numeric_frame(options["tmat"]).to_numpy(), unrotated.shape[1]
        fits = start.shape == (size, size) and np.allclose((start**2).sum(axis=0), 1)
        if not (fits and (oblique or np.allclose(start.T @ start, np.eye(size)))):
            kind = "of columns of length 1" if oblique else "that is orthogonal"
            raise InputError(f"tmat is not valid. Give a {size} × {size} matrix {kind}.")
        options["tmat"] = start
    return options


def read_target(name: str, target: Any, loadings: pd.DataFrame) -> Floats:
    """Rows that are labelled with the variables' names are matched by name."""
    if isinstance(target, list) and len(target) == 1:  # as psych's TargetQ wants it
        target = target[0]
    frame = None if target is None else numeric_frame(target)
    if frame is None or frame.shape != loadings.shape:
        rows, columns = loadings.shape
        raise InputError(f"Give {name} as a matrix of {rows} variables by {columns} factors.")
    named = isinstance(target, pd.DataFrame) and not isinstance(frame.index, pd.RangeIndex)
    if named and not isinstance(loadings.index, pd.RangeIndex):
        if len(absent := loadings.index.difference(frame.index, sort=False)):
            raise InputError(f"{name} has no row {quoted(absent[0])}. Give one for each variable.")
        frame = frame.loc[loadings.index]
    return frame.to_numpy()
