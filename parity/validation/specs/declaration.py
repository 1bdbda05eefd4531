"""What is declared of each R function that the package mirrors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from inspect import signature
from typing import Any, Literal

from parity.errors import Cause
from parity.evidence.checks import Follows, Scale
from parity.stats.conventions import choices_of, conventions_of
from parity.stats.deviations import Code
from parity.validation.corpus.dataset import Arguments as Arguments
from parity.validation.corpus.grid import Grid
from parity.validation.diff.tolerances import Tolerance

ReleaseCode = Literal[
    "unsorted_factor_correlations",
    "residuals_counted_twice",
    "older_rotation_steps",
    "older_rotation_minimum",
    "unreversed_correlations",
    "covariances_unscaled",
    "older_determinacy",
    "unweighted_covariances",
]
"""The deviations of older releases. Those of the current one are `stats.deviations.Code`."""


SignRule = Literal["sums", "first", "none"]


@dataclass(frozen=True)
class Field:
    """One output, under the same name in R's list. `evidence.checks.Rule` explains the options."""

    name: str
    tolerance: Tolerance
    follows: Follows | None = None
    scale: Scale = "cell"
    inverts: bool = False
    decision: bool = False
    per_case: bool = False
    stored: bool = True
    read: Callable[[Any], object] | None = None
    """From the Python result, where that is not its attribute of this name. None: not given."""


@dataclass(frozen=True)
class Step:
    """An optional step, such as an iterative rotation, that limits how exact its fields can be."""

    tolerance: Tolerance
    when: Callable[[Arguments], bool]
    fields: tuple[str, ...] | None = None
    """None for every field that is not exact."""


@dataclass(frozen=True)
class Proof:
    """How a known deviation is proved, besides the comparison with R's mended answer."""

    deviation: Code
    residual: Callable[[Any, Arguments], float] | None = None
    """How far a result is from the identity that R's fails."""
    tolerance: Tolerance = "closed_form"
    refuses: Cause | None = None
    """Set where the deviation is that we refuse, for this cause, and R answers with noise."""
    overcomes: Cause | None = None
    """Set where the deviation is that we answer, and R refuses for this cause."""
    latent: bool = False
    """Set where only R's answer shows the fault, so that our result cannot list it. It is tried
    after a difference, and holds if every field then agrees with R's mended answer."""
    fields: tuple[str, ...] | None = None
    """For a latent one: the only fields that it can change. None for any."""


@dataclass(frozen=True)
class OldFault:
    """A fault that a later release of R, or of a package, mended.

    The script defines `parity_<name>_<deviation>`: the fields that are wrong, put right with the
    old R's own tools. The fault is listed wherever that changes R's answer.
    """

    deviation: ReleaseCode
    package: str
    """As `r_scripts/versions.R` names it."""
    corrected_in: tuple[int, ...]
    when: Callable[[Arguments], bool] = lambda _: True


@dataclass(frozen=True)
class OldWay:
    """An older release that is not wrong, but stops elsewhere, and the arguments that follow it.

    They are tried only after a difference.
    """

    deviation: ReleaseCode
    package: str
    changed_in: tuple[int, ...]
    arguments: Callable[[Arguments, int], Arguments]
    """From the call's own arguments and the number of variables."""
    far: Callable[[Arguments], ReleaseCode | None] = lambda _: None
    """The deviation to list if they move the loadings far, where that can be right too."""


@dataclass(frozen=True)
class Procedure:
    """A Python function, the R function that it equals, and how the two are compared.

    Its script defines `parity_<name>`, which takes the Python arguments with dots for underscores
    and returns a list that names every field (NULL where there is none), plus `condition` if a
    field `inverts`. With `proofs`, the Python function takes `as_r`, and the script also defines
    `parity_<name>_corrected`: the fields that change once R puts its own faults right.
    """

    python: Callable[..., Any]
    r_name: str
    """As `psych::fa`; with no package for a recipe in `r_scripts/`, which `migrate` never meets."""
    fields: tuple[Field, ...]
    cases: tuple[Grid, ...]
    """The suite's calls. A test fails until every argument and every choice has one."""
    name: str = ""
    """The Python function's, unless given."""
    steps: tuple[Step, ...] = ()
    anchor: str | None = None
    """The loadings, from which the alignment is found."""
    sign_rule: SignRule | Callable[[Arguments], SignRule] = "sums"
    """How R fixes the anchor's signs: by each column's sum, by its first cell, or not at all."""
    eigenvalues: Callable[[Arguments], str | None] = lambda _: None
    """The field that holds the anchor's eigenvalues, if these arguments leave it unrotated."""
    reverse: tuple[str, ...] = ()
    """The arguments whose columns are reordered to measure R's own repeatability."""
    reverse_rows: tuple[str, ...] = ()
    """The same, where the variables are the rows, as in a matrix of loadings."""
    reorder: Callable[[Arguments, int], Arguments] | None = None
    """In place of those two: the arguments that ask R for the same answer in its n-th order."""
    proofs: tuple[Proof, ...] = ()
    corrects_listed: bool = False
    """Whether `parity_<name>_corrected` takes `listed`, the codes of the deviations that we list,
    because rounding could put R on the other side of the line at which one applies."""
    old_faults: tuple[OldFault, ...] = ()
    old_way: OldWay | None = None
    refusals: Mapping[Cause, str] = field(default_factory=dict)
    """Patterns of R's errors, beyond the common ones in `refusals.py`."""
    scripts: tuple[str, ...] = ()
    """Under `r_scripts/`, where they are not just `procedures/<name>.R`."""
    to_r: Callable[[Arguments], Arguments] = lambda arguments: arguments
    """For arguments that cannot go to R as they are, such as a tree."""
    from_r: Callable[[Mapping[str, Any]], Mapping[str, Any]] = lambda values: values
    """From R's list to the fields, where it does not hold them under their names."""
    not_offered: Mapping[str, str] = field(default_factory=dict)
    """Each of R's `formals()` that Python does not take, by R's name, and the reason. One
    choice of an argument is written as R types it: `fm="minrank"`."""
    simulates: bool = False
    """Whether it draws random numbers even from one start, so that a check must seed it."""
    in_screening: bool = False
    """Whether it belongs to the screening project, and so takes columns of every kind."""

    # Hints for `migrate`. Those that the function's `r_conventions` state need not be repeated.
    aliases: tuple[str, ...] = ()
    """R's other full names for the same function."""
    noun: str = ""
    """What a port calls a result that the script left without a name, if not `name`."""
    display_only: tuple[str, ...] = ()
    """R's arguments that change what it draws or says, and no number."""
    spellings: Mapping[str, Mapping[object, str]] = field(default_factory=dict)
    """For each argument, other values that R takes for one of its choices."""
    assumed_n: str = ""
    """The argument that R, given a correlation matrix alone, warns of and takes to be 100."""
    lists: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """R's list arguments, and the argument that each element becomes. Empty: all, as named."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or self.python.__name__)
        if conventions := conventions_of(self.python):
            for hint in ("display_only", "spellings", "lists"):
                object.__setattr__(self, hint, getattr(self, hint) or getattr(conventions, hint))

    @property
    def r_function(self) -> str:
        return self.r_name.rpartition("::")[2]

    @property
    def r_scripts(self) -> tuple[str, ...]:
        return ("procedures/common.R", *(self.scripts or [f"procedures/{self.name}.R"]))

    @property
    def options(self) -> dict[str, tuple[Any, ...]]:
        """The choices of each argument that the Python function types as a `Literal`."""
        parameters = signature(self.python).parameters
        choices = {name: choices_of(one.annotation) for name, one in parameters.items()}
        return {name: values for name, values in choices.items() if values}

    def with_defaults(self, arguments: Arguments) -> Arguments:
        """What `when`, `eigenvalues` and `residual` are given."""
        bound = signature(self.python).bind(**arguments)
        bound.apply_defaults()
        return bound.arguments


def whole(result: object) -> object:
    """The `read` of a field that is the Python result itself."""
    return result
