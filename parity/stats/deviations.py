"""The closed list of places where R's number fails its own definition.

The default is the right number, and the result lists the deviation wherever the two differ by
more than rounding. `as_r=True` gives R's. Each code has the messages `deviation.<code>.*`.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from parity.messages import catalogue
from parity.stats.inputs import Floats
from parity.stats.numerics.linalg import largest_difference

Code = Literal[
    "optimiser_gave_up",
    "search_cut_short",
    "varimax_stopped_early",
    "scores_without_phi",
    "singular_weights",
    "pearson_weights",
    "one_factor_scaling",
    "unit_variances",
    "singular_suitability",
    "half_misfit",
    "unsorted_rotation",
    "collapsed_rotation",
    "rotation_never_started",
    "vss_without_phi",
    "interval_without_rows",
    "no_minimum",
    "unscaled_search",
    "alpha_values",
    "covariances_ignored",
    "constant_component",
    "full_margin",
    "weights_with_missing",
    "unweighted_thresholds",
    "harman_weights",
    "oblique_determinacy",
    "component_determinacy",
    "wrong_rotation_start",
    "unmatched_replicates",
    "cells_for_cases",
    "tau_b_variance",
]

MINOR: frozenset[Code] = frozenset(
    {
        "half_misfit",
        "unsorted_rotation",
        "alpha_values",
        "oblique_determinacy",
        "component_determinacy",
    }
)
"""These change a summary, and leave loadings, scores and tests as R has them."""

_ROUNDING = 1e-11


@dataclass(frozen=True)
class Deviation:
    """One way in which a result departs from R's.

    Attributes
    ----------
    code : str
        Which one. docs/deviations.md explains each.
    size : float or None
        The largest difference from R's number. None where one side gives no number.
    noise : bool
        Whether rounding decides R's answer on this input, so that not even R could repeat it.
    """

    code: Code
    size: float | None
    noise: bool = False

    @property
    def minor(self) -> bool:
        return self.code in MINOR

    def __str__(self) -> str:
        title = catalogue().say(f"deviation.{self.code}.title")
        return title if self.size is None else f"{title} ({self.size:.2g})"


@dataclass
class Departures:
    """Chooses between the right number and R's during one call, and keeps the list."""

    as_r: bool
    _found: list[Deviation] = field(default_factory=list)

    def choose(self, code: Code, right: Floats, in_r: Floats, *, noise: bool = False) -> Floats:
        size = largest_difference(right, in_r)
        if noise or size > _ROUNDING * max(1.0, np.abs(right).max()):
            self.note(Deviation(code, size, noise))
        return in_r if self.as_r else right

    def note(self, deviation: Deviation) -> None:
        if not self.as_r and deviation.code not in {found.code for found in self._found}:
            self._found.append(deviation)

    @property
    def found(self) -> tuple[Deviation, ...]:
        """Those that matter most come first."""
        return tuple(sorted(self._found, key=lambda deviation: deviation.minor))
