"""The rotations of stats, GPArotation and psych."""

from collections.abc import Callable
from typing import Any, get_args

import numpy as np
import pandas as pd
from scipy.linalg import expm

from parity.stats.conventions import python_name
from parity.stats.factor.model import FactorModel
from parity.stats.numerics.random import RandomStream
from parity.stats.pca.principal import principal
from parity.stats.rotation import functions
from parity.stats.rotation.criteria import CRITERIA
from parity.stats.rotation.gradient_projection import random_start
from parity.stats.rotation.options import checked, options_of, read_target
from parity.stats.rotation.rotate import OBLIQUE, Further, Rotation, Targeted, Usual
from parity.stats.rotation.varimax import best_angles, clusters
from parity.validation.corpus.dataset import PLACES, Dataset
from parity.validation.corpus.grid import SWITCH, Axes, Grid
from parity.validation.diff.tolerances import Tolerance
from parity.validation.specs.declaration import (
    Arguments,
    Field,
    OldWay,
    Procedure,
    Proof,
    ReleaseCode,
)


def _distance_from_varimax(result: Rotation | FactorModel, _: Arguments) -> float:
    """The largest angle by which Kaiser's planar method would still turn a pair of factors."""
    is_promax = result.before_promax is not None
    loadings = (
        result.loadings if result.before_promax is None else result.before_promax
    ).to_numpy()
    if result.normalize or is_promax:
        loadings = loadings / np.linalg.norm(loadings, axis=1, keepdims=True)
    return float(np.abs(best_angles(loadings)).max())


def _fall_when_pushed(result: Rotation | FactorModel, arguments: Arguments) -> float:
    """At a minimum, no small turn of the factors lowers the criterion beyond what is left of its
    slope. On a maximum or saddle, one does."""
    method = result.method if isinstance(result, Rotation) else result.rotation
    given = {name: arguments.get(name) for name in options_of(method)}
    own = checked(method, result.unrotated, given, oblique=method in OBLIQUE)
    own = {name: own[name] for name in own.keys() & {*_VALUES, "target"}}
    x = result.unrotated.to_numpy()
    x = x / np.linalg.norm(x, axis=1, keepdims=True) if result.normalize else x
    axes = np.linalg.inv(np.linalg.lstsq(result.unrotated, result.loadings)[0]).T
    skew = 0.01 * (np.tri(len(axes)) - np.tri(len(axes)).T)
    here, *turned = (
        CRITERIA[method].slope(x @ np.linalg.inv(expm(way * skew) @ axes).T, **own)[0]
        for way in (0, 1, -1)
    )
    return max(here - min(turned), 0.0)


NEVER_STARTED = Proof("rotation_never_started", _fall_when_pushed, "optimiser")
VARIMAX_PROOF = Proof("varimax_stopped_early", _distance_from_varimax, "optimiser")
Given = Callable[[Dataset], Arguments | None]
EMPTY_CLUSTER = r"must be square|Cluster structure produces"
SEVERAL_MINIMA = (CRITERIA.keys() & get_args(Further)) - {"quartimin"}  # which is oblimin
COLLAPSED = Proof("collapsed_rotation", refuses="collapsed")


def _older_way(method: str = "") -> OldWay:
    """Of one rotation function or, with no `method`, of a model."""

    def named(arguments: Arguments) -> str:
        return str(arguments.get("rotate", arguments.get("rotation", method or "oblimin")))

    def older(arguments: Arguments, variables: int) -> Arguments:
        own_k = named(arguments) == "simplimax" and arguments.get("k") is None
        return {"algorithm": "legacy", **({"k": variables} if own_k else {})}

    def far(arguments: Arguments) -> ReleaseCode | None:
        one_end = named(arguments) in get_args(Usual) and not (method and arguments.get("maxit"))
        return None if one_end else "older_rotation_minimum"

    return OldWay("older_rotation_steps", "GPArotation", (2026,), older, far)


OLDER_STEPS = _older_way()


def _unrotated(data: Dataset) -> Arguments | None:
    if data.factors < 2:
        return None
    return {"x": principal(data.correlation, data.factors, rotate="none").loadings.round(PLACES)}


def _target(data: Dataset) -> np.ndarray:
    """Zeros outside each variable's varimax factor, which is left free."""
    loadings = principal(data.correlation, data.factors).loadings.to_numpy()
    return np.where(clusters(loadings), np.nan, 0.0)


def _start(data: Dataset) -> np.ndarray:
    return random_start(RandomStream(1), data.factors).round(12)


def _with(given: Given, **parts: Any) -> Given:
    def joined(data: Dataset) -> Arguments | None:
        made = {name: one(data) if callable(one) else one for name, one in parts.items()}
        return (found := given(data)) and {**found, **made}

    return lambda data: joined(data) if data.factors > 1 else None


_VALUES: Axes = {"gam": (-0.5,), "kappa": (0.2,), "delta": (0.1,), "k": (12,), "pro_m": (3,)}
_CAPITALISED = {"Varimax": "varimax_gpa", "Promax": "promax_psych"}
_STOPS: Axes = {"eps": (1e-7,), "maxit": (3,)}


def model_cases(given: Given, argument: str, stops: Axes = _STOPS) -> tuple[Grid, ...]:
    """Of a factor model: the further rotations, and the options that it hands on to them."""
    taking = {"gam": "oblimin", "kappa": "equamax", "delta": "geominQ", "k": "simplimax"}
    options: list[tuple[str, Axes]] = [
        (method, {name: _VALUES[name]}) for name, method in taking.items()
    ]
    options += [("promax", {"pro_m": (3,)}), ("varimax", {"eps": (1e-9,)}), ("quartimin", stops)]
    started = _with(given, tmat=_start, **{argument: "oblimin"})
    return (
        Grid(given, {argument: get_args(Further)}, home="Thurstone"),
        Grid(
            _with(given, target=_target, **{argument: "targetQ"}),
            {argument: get_args(Targeted)},
            (),
            "Thurstone",
            0,
        ),
        Grid(started, home="Thurstone", draws=0, view="given_start"),
        *(Grid(_with(given, **{argument: one}), axes, (), "Thurstone", 0) for one, axes in options),
    )


def _matrices(arguments: Arguments) -> Arguments:
    """R reads a target by position."""
    x = functions.loadings_of(arguments["x"])
    labelled = [
        name for name in ("target", "keys") if isinstance(arguments.get(name), pd.DataFrame)
    ]
    targets = {name: read_target(name, arguments[name], pd.DataFrame(x)) for name in labelled}
    return {**arguments, "x": x, **targets}


def _declare(r_name: str, *cases: Grid, **more: Any) -> Procedure:
    method = r_name.rpartition("::")[2]
    tolerance: Tolerance = "gradient_projection" if method in CRITERIA else "closed_form"
    return Procedure(
        getattr(functions, _CAPITALISED.get(method) or python_name(method)),
        r_name,
        fields=(
            Field("loadings", tolerance, "pattern", "field"),
            Field("rotmat", tolerance, "pattern"),
            Field("phi", tolerance, "phi"),
        ),
        cases=cases,
        anchor="loadings",
        refusals={
            "singular": rf"infinite or missing values in 'x'|{EMPTY_CLUSTER}",
            "missing_values": r"infinite or missing values in 'x'|NA|missing value",
        },
        scripts=("procedures/rotation.R",),
        to_r=_matrices,
        **more,
    )


def _from_varimax(r_name: str, axes: Axes, **more: Any) -> Procedure:
    cases = Grid(_unrotated, axes, home="Thurstone")
    return _declare(r_name, cases, proofs=(VARIMAX_PROOF,), **more)


def _projected(method: str, package: str = "GPArotation") -> Procedure:
    own = {name: _VALUES[name] for name in options_of(method) if name in _VALUES}
    given = _with(_unrotated, target=_target) if "target" in method else _unrotated
    return _declare(
        f"{package}::{method}",
        Grid(given, {"normalize": SWITCH}, ("algorithm",), "Thurstone"),
        Grid(given, {**own, **_STOPS}, home="Thurstone", draws=0),
        Grid(_with(given, tmat=_start), home="Thurstone", draws=0, view="given_start"),
        Grid(_with(given, randomstarts=3, seed=1), home="Thurstone", draws=0),
        old_way=_older_way(method),
        proofs=(COLLAPSED, NEVER_STARTED),
        sign_rule="none",  # Of random starts that end alike, rounding picks one.
        reverse_rows=() if "target" in method else ("x",),
        not_offered={} if package == "psych" else {"fwindow": "`algorithm` sets it."},
    )


VARIMAX = _from_varimax("stats::varimax", {"normalize": SWITCH, "eps": (None, 1e-9)})
PROMAX = _from_varimax("stats::promax", {"normalize": SWITCH, "m": (None, 2, 3)})
PROMAX_PSYCH = _from_varimax(
    "psych::Promax",
    {"m": (None, 3)},
    not_offered={"normalize": "psych ignores it.", "pro.m": "It is another name for `m`."},
)
PROMAX_SPSS = _from_varimax("promax_spss", {"m": (None, 2, 3)})
TARGET_ROT = _declare(
    "psych::target.rot",
    Grid(_unrotated, home="Thurstone"),
    Grid(_with(_unrotated, keys=lambda data: np.isnan(_target(data)) * 1.0), view="keys"),
)
QUARTIMAX = _projected("quartimax")
EQUAMAX = _projected("equamax")
OBLIMIN = _projected("oblimin")
QUARTIMIN = _projected("quartimin")
CFT = _projected("cfT")
CFQ = _projected("cfQ")
GEOMINT = _projected("geominT")
GEOMINQ = _projected("geominQ")
BENTLERT = _projected("bentlerT")
BENTLERQ = _projected("bentlerQ")
INFOMAXT = _projected("infomaxT")
INFOMAXQ = _projected("infomaxQ")
OBLIMAX = _projected("oblimax")
SIMPLIMAX = _projected("simplimax")
VARIMAX_GPA = _projected("Varimax")
VARIMIN = _projected("varimin")
BIFACTOR = _projected("bifactor", "psych")
BIQUARTIMIN = _projected("biquartimin", "psych")
TARGETT = _projected("targetT")
TARGETQ = _projected("targetQ")
