"""The sections of parity.toml that steer the screening. No key appears in two sections."""

from collections.abc import Iterable, Mapping
from math import inf
from numbers import Integral
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from parity.evidence.screening_models import CountRule
from parity.evidence.screening_selection import Changes, Kind
from parity.evidence.values import Record
from parity.stats.cluster.hclust import Linkage
from parity.stats.factor.extraction import Method
from parity.stats.rotation.rotate import Further, Usual
from parity.stats.scaling import Scaling
from parity.tables.options import TableFormat

Share = Annotated[float, Field(gt=0, le=1)]
Count = Annotated[int, Field(ge=1, strict=True)] | Literal["auto"]
Name = Annotated[str, Field(min_length=1)]
Normalize = bool | Literal["default"]
Correlation = Literal["pearson", "spearman", "kendall", "polychoric"]

MAX_VIF = 10_000
"""Beyond this a VIF is mostly rounding error, and is given as infinite."""

# All but those that need a target.
Rotate = Literal[Usual, Further]
_NORMALIZE = 'Kaiser normalisation: true, false, or "default" for what R does with that rotation.'


class Columns(Record):
    """What you know about the columns."""

    # `levels = [3, 1, 2]` and a column named 2024 are what people type.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    target: str = Field(
        default="",
        description="The outcome to be predicted, if any. It is not screened, and a variable that "
        "tells much about it beyond the kept ones stays.",
    )
    exclude: list[str] = Field(default=[], description="Columns to leave out.")
    pin: list[str] = Field(
        default=[], description="Columns to keep whatever they resemble; only constants still go."
    )
    prefer: list[str] = Field(
        default=[], description="Columns to choose as representatives, the most wanted first."
    )
    kinds: dict[str, Kind] = Field(
        default={}, description='Kinds that override the guess, such as "region" = "nominal".'
    )
    levels: dict[str, list[str]] = Field(
        default={},
        description="The order of a column's values, which makes it ordinal, such as "
        '"risk" = ["low", "medium", "high"].',
    )
    scales: list[list[str]] = Field(
        default=[],
        description="Orders of answers, each for all the columns whose answers are in it, such as "
        '[["nie", "selten", "oft"]].',
    )
    nominal_answers: list[list[str]] = Field(
        default=[], description="Sets of answers that have no order, in whichever columns they are."
    )

    @field_validator("exclude", "pin", "prefer", mode="before")
    @classmethod
    def _as_names(cls, given: object) -> object:
        """A DataFrame's names may be numpy's integers, and come as an array or an Index."""
        if not isinstance(given, Iterable) or isinstance(given, str | Mapping):
            return given
        return [str(name) if isinstance(name, Integral) else name for name in given]

    @field_validator("target", mode="before")
    @classmethod
    def _as_name(cls, given: object) -> object:
        return "" if given is None else str(given) if isinstance(given, Integral) else given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.target and self.target in self.exclude + self.pin + self.prefer:
            raise ValueError(
                f"{self.target!r} is the target, which is never screened. Take it out of exclude, "
                "pin and prefer."
            )
        if any(len(set(scale)) < max(len(scale), 2) for scale in self.scales):
            raise ValueError("Each of the scales must have two or more answers, each given once.")
        if both := [name for name in self.exclude if name in self.pin + self.prefer]:
            raise ValueError(f"{both[0]!r} is in exclude, but also in pin or prefer.")
        for name, levels in self.levels.items():
            if len(set(levels)) < max(len(levels), 2):
                raise ValueError(f"The levels of {name!r} must be two or more, each given once.")
            if self.kinds.get(name, "ordinal") not in ("ordinal", "binary"):
                raise ValueError(f"{name!r} has levels, so it cannot be {self.kinds[name]}.")
        return self


class Filters(Record):
    """What makes a variable useless by itself."""

    max_missing: Share = Field(
        default=0.8, description="Drop a variable with more than this share missing."
    )
    max_one_value: Share = Field(
        default=0.95,
        description="Drop a variable whose commonest value takes more than this share. Binary "
        "variables are exempt.",
    )
    min_flag_rows: int = Field(
        default=10,
        ge=0,
        description="Drop a binary variable whose rarer value is in fewer rows than this, and in "
        "under 2% of them; 0 for no limit.",
    )
    max_levels: int = Field(
        default=50, ge=2, description="Drop a nominal variable with more levels than this."
    )
    rows_per_level: int = Field(
        default=5,
        ge=1,
        description="Drop a nominal variable with over 10 levels and fewer rows a level than this.",
    )
    min_overlap: int = Field(
        default=10,
        ge=3,
        description="The rows that any two variables must share (half the rows, if that is fewer).",
    )
    extreme_distance: float = Field(
        default=6.0,
        gt=0,
        allow_inf_nan=False,
        description="Point out isolated cells this many robust standard deviations from the "
        "median; short tables need more. They are never removed.",
    )


class Association(Record):
    """The one matrix on which variables are clustered and modelled."""

    correlation: Correlation = Field(
        default="pearson",
        description="For variables that are not nominal. Polychoric applies between ordinal and "
        "binary variables, with Pearson for the rest.",
    )
    deletion: Literal["pairwise", "listwise"] = Field(
        default="pairwise", description="How rows with missing values are left out."
    )
    changes: Changes = Field(
        default="none",
        description="For a time series: analyse each number's change from the time before, as a "
        "difference or a growth rate.",
    )
    listed_pairs: int = Field(
        default=20,
        ge=1,
        le=1000,
        description="How many of the strongest pairs, overall and of each sort, are listed with "
        "every measure that suits them.",
    )


class Clusters(Record):
    """The two clusterings, and how their firmness is measured."""

    linkage: Linkage = Field(default="average", description="The hierarchical method.")
    k: Count = Field(
        default="auto",
        description='How many hierarchical clusters; "auto" for the number of components that '
        "parallel analysis finds.",
    )
    fuzzy_level: float = Field(
        default=0.885,
        gt=0.5,
        lt=1,
        description="Variables are redundant where (1 + |r|)/2 exceeds this: 0.885 is |r| > 0.77.",
    )
    signed: bool = Field(
        default=False, description="Use r for |r|, so that opposites count as unlike."
    )
    max_vif: float = Field(
        default=10.0,
        description="Drop variables until no variance inflation factor exceeds this; 0 for no "
        "limit.",
    )
    bootstrap: int = Field(
        default=100,
        ge=0,
        le=10_000,
        description="Bootstrap samples for stability; 0 for none. Large tables get fewer.",
    )

    @field_validator("max_vif", mode="before")
    @classmethod
    def _no_limit(cls, given: object) -> object:
        return 0.0 if given is None or (isinstance(given, float) and given == inf) else given

    @field_validator("max_vif")
    @classmethod
    def _reachable(cls, limit: float) -> float:
        if limit != 0 and not 1 < limit <= MAX_VIF:
            raise ValueError(f"It should be above 1 and at most {MAX_VIF:,}, or 0 for no limit.")
        return limit


class Models(Record):
    """What the components and factors are made from."""

    model_on: Literal["kept", "all"] = Field(
        default="kept",
        description="Model the kept variables, or all that passed the filters. Nominal ones never.",
    )
    q_type: bool = Field(default=False, description="Factor the cases instead of the variables.")
    scaling: Scaling = Field(
        default="z",
        description="How variables are put on one scale before cases are correlated (Q-type).",
    )
    min_shared: float = Field(
        default=0.5,
        ge=0,
        le=1,
        description="Leave a few sparse variables out of the models, so that every pair shares "
        "this part of the fullest variable's rows; 0 to model them all.",
    )
    min_answered: Share = Field(
        default=0.75,
        description="Score a row that has this share of the modelled values; its gaps count as the "
        "mean. A scale's score needs that share of its items.",
    )
    seed: int = Field(
        default=1,
        ge=0,
        lt=2**31,
        description="Seeds parallel analysis, as R's set.seed, and every sample of rows.",
    )


class Counts(Record):
    """How many components and factors."""

    rule: CountRule = Field(default="parallel", description="The rule that decides.")
    variance: Share = Field(
        default=0.85,
        description="The cumulative share of variance that the variance rule asks for.",
    )
    iterations: int = Field(
        default=100,
        ge=2,
        le=10_000,
        description="Simulated tables in parallel analysis; at most 20 past 500 variables.",
    )
    quantile: float = Field(
        default=0.95, gt=0, lt=1, description="The simulated quantile that an eigenvalue must pass."
    )
    components: Count = Field(
        default="auto", description='A fixed number of components, or "auto" for the rule\'s.'
    )
    factors: Count = Field(
        default="auto", description='A fixed number of factors, or "auto" for the rule\'s.'
    )


class Pca(Record):
    """Principal components, as psych::principal."""

    pca_rotation: Rotate = Field(default="varimax", description="The rotation.")
    pca_normalize: Normalize = Field(default="default", description=_NORMALIZE)


class FactorAnalysis(Record):
    """Factor analysis: maximum likelihood as stats::factanal, other methods as psych::fa."""

    extraction: Method = Field(default="ml", description="How the factors are extracted.")
    rotations: list[Rotate] = Field(
        default=["varimax", "promax"], min_length=1, description="One solution is given for each."
    )
    normalize: Normalize = Field(default="default", description=_NORMALIZE)
    scores: Literal["regression", "model", "Bartlett", "tenBerge", "Anderson"] = Field(
        default="regression",
        description='How factor scores are estimated. "model" is regression from the model\'s '
        "correlations instead of the sample's.",
    )
    questionnaire: bool | Literal["auto"] = Field(
        default="auto",
        description='Make a scale of each factor, with its reliability: true, false, or "auto" '
        "where the variables look like answers on one scale.",
    )
    min_loading: Share = Field(
        default=0.3,
        description="An item is weak if no loading reaches this, and cross-loads if two do.",
    )
    factor_names: dict[str, Name] | list[Name] = Field(
        default={},
        description='Names for the first solution\'s factors, such as "Factor1" = "Trust". An item '
        'stands for the factor that it loads most on: "q7" = "Trust". A list names them in order.',
    )


class Cases(Record):
    """Ranking and grouping the rows by their scores. Either puts row labels in the report."""

    ranking: bool = Field(
        default=False, description="Rank the cases by their scores, weighted by share of variance."
    )
    lower_is_better: list[str] | Literal["unknown"] = Field(
        default="unknown",
        description='The indicators on which lower is better; [] for none. While it is "unknown", '
        "a ranking that runs clearly against an indicator is withheld.",
    )
    case_groups: int = Field(
        default=0, ge=0, le=100, description="How many groups to cluster the cases in; 0 for none."
    )
    case_linkage: Linkage = Field(
        default="ward.D2", description="The hierarchical method, on distances between scores."
    )
    based_on: Literal["pca", "fa"] = Field(
        default="pca", description="Use the components, or the first factor solution."
    )
    case_label: str = Field(
        default="", description="The column that names the cases; empty to choose a label column."
    )


class Output(Record):
    """How the tables are written."""

    tables: TableFormat = Field(
        default="csv", description="The format of the screened table and the scores of its rows."
    )
