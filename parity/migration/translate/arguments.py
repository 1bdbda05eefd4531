"""Which R functions are traced, and how their arguments become those of the Python function."""

import keyword
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from parity.evidence.values import Note, note
from parity.migration.emit.helpers import make_unique
from parity.migration.trace.recording import Draws, TracedCall
from parity.migration.trace.syntax import Node
from parity.validation.specs.declaration import Procedure
from parity.validation.specs.registry import PROCEDURES

_NO_SUCH_ROTATION, _NO_SUCH_METHOD = "rotation not found", "method not specified correctly"
# Other ways in which scripts give a choice, and R takes it.
_SPELLINGS: dict[str, dict[object, Any]] = {
    "fm": {"ML": "ml", "MLE": "ml"},
    "ncp": {math.inf: 10_000},
}
_TRUTHS = {"TRUE": True, "T": True, "true": True, "FALSE": False, "F": False, "false": False}
LOWER_TRIANGLE = "scipy.spatial.distance.squareform({}, checks=False)"


class NotPorted(Exception):
    def __init__(self, why: Note) -> None:
        self.why = why


@dataclass
class Binding:
    """A call's arguments, by their names in Python."""

    arguments: dict[str, Node] = field(default_factory=dict)
    remarks: list[Note] = field(default_factory=list)
    sources: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Each one's name in R, and then the element's if it comes from a list."""
    respelt: dict[str, Any] = field(default_factory=dict)
    """What the script gave, for each choice that Python spells in another way."""
    forms: dict[str, str] = field(default_factory=dict)
    """How code becomes each table that R takes in another form than the script has it."""
    advice: list[Note] = field(default_factory=list)


@cache
def mirrors() -> Mapping[str, Procedure]:
    """The procedures that stand for one function of an R package, by `package::function`."""
    named = ((name, one) for one in PROCEDURES.values() for name in (one.r_name, *one.aliases))
    return {name: one for name, one in named if "::" in name}


def python_name(r_name: str) -> str:
    return r_name.lower().strip(".").replace(".", "_")


def bind(call: TracedCall) -> Binding:
    """Raises `NotPorted` for an argument that Python cannot honour: none is passed over."""
    procedure = mirrors()[call.function]
    parameters = list(signature(procedure.python).parameters)
    binding, unsupported, display = Binding(), [], []
    for r_name, node, source in _flattened(call, procedure):
        name = parameters[0] if r_name == call.formals[0] else python_name(r_name)
        name += "_" if keyword.iskeyword(name) else ""
        if r_name in call.defaulted and (name not in parameters or pd.isna(node.value)):
            continue
        if name == "na_action":
            if "exclude" in node.text:
                binding.arguments[name], binding.sources[name] = Node.of("exclude"), ("",)
        elif name in parameters and name not in ("seed", "as_r"):
            binding.arguments[name], binding.sources[name] = node, source
            if name in parameters[:2] and node.has_data and np.ndim(node.value) == 2:
                _take_table(binding, name, procedure)
            elif node.has_data:
                _take_choice(binding, name, procedure, call.warnings)
        elif r_name in procedure.display_only:
            display.append(r_name)
        elif r_name not in call.unused:
            unsupported.append(r_name or "...")
    if unsupported:
        raise _not_ported("arguments", call, names=unsupported, count=len(unsupported))
    if display:
        binding.remarks.append(note("migration.remark.display", names=display, count=len(display)))

    if "covmat" in binding.arguments and "center" not in binding.arguments:
        binding.arguments.pop("x", None)  # R then passes over the data.
    size = procedure.assumed_n
    if size and size not in binding.arguments and any("100" in said for said in call.warnings):
        binding.arguments[size] = Node.of(100)
        binding.remarks.append(note("migration.remark.assumed_n"))
    if call.draws and "seed" in parameters:
        if not call.draws.repeatable:
            raise _not_ported("generator", call)
        binding.arguments["seed"] = _seed(call.draws)
    binding.arguments = {
        name: binding.arguments[name] for name in parameters if name in binding.arguments
    }
    return binding


def _take_choice(binding: Binding, name: str, procedure: Procedure, said: Sequence[str]) -> None:
    """As Python spells it, or the one that R fell back on."""
    node = binding.arguments[name]
    choices = [one for one in procedure.options.get(name, ()) if isinstance(one, str)]
    if isinstance(node.value, pd.Series) and choices and node.value.isin(choices).all():
        # The whole list of choices, copied from the help page.
        binding.arguments[name], binding.sources[name] = Node.of(node.value.iloc[0]), ("",)
        return
    if not np.isscalar(node.value):
        return
    meant = _spelt_out(node.value, name, choices, procedure)
    if name == "rotate" and any(_NO_SUCH_ROTATION in one for one in said):
        meant = "none"
        binding.advice.append(note("migration.advice.rotation", rotation=str(node.value)))
    if name == "fm" and any(_NO_SUCH_METHOD in one for one in said):
        meant = "minres"
        binding.advice.append(note("migration.advice.method", method=str(node.value)))
    if meant is not node.value:
        binding.arguments[name], binding.respelt[name] = Node.of(meant), node.value


def _take_table(binding: Binding, name: str, procedure: Procedure) -> None:
    """In the form in which R takes it, and with names that Python can tell apart."""
    node = binding.arguments[name]
    table: Any = pd.DataFrame(node.value)
    words = list(map(str, table.select_dtypes(exclude=["number", "bool"])))
    if node.kind == "dist":
        if procedure.name not in ("cor", "cov"):
            return
        table, form = pd.Series(squareform(table, checks=False)), LOWER_TRIANGLE
    elif "" in table.columns or table.columns.hasnans:
        named = [one or f"V{at}" for at, one in enumerate(table.columns.fillna(""), 1)]
        table, form = table.set_axis(make_unique(named), axis=1), "{}"
    elif not table.columns.is_unique:
        table = table.set_axis(make_unique(table.columns), axis=1)
        form = "{}.pipe(lambda _l_d: _l_d.set_axis(make_unique(_l_d.columns), axis=1))"
    elif procedure.name == "dist" and words:
        table = table.astype(object).apply(pd.to_numeric, errors="coerce").astype(float)
        form = "{}.astype(object).apply(pd.to_numeric, errors='coerce')"
        binding.advice.append(note("migration.advice.words", names=words))
        # R has rounded the numbers on their way through text.
        if not table.equals(table.map(lambda one: float(f"{one:.7g}"))):
            raise NotPorted(binding.advice[-1])
    else:
        return
    binding.arguments[name], binding.forms[name] = Node.of(table, node.text), form


def _seed(draws: Draws) -> Node:
    if draws.seed is not None:
        return Node.of(draws.seed)
    return Node(lambda: draws.state.astype(int), text=".Random.seed")


def _not_ported(code: str, call: TracedCall, **values: int | list[str]) -> NotPorted:
    function = call.function.split("::")[1]
    return NotPorted(note(f"migration.left.{code}", function=function, **values))


def _flattened(
    call: TracedCall, procedure: Procedure
) -> Iterator[tuple[str, Node, tuple[str, ...]]]:
    """R takes some arguments as lists, whose elements Python takes one by one."""
    for name, node in call.arguments.items():
        parts = node.value if node.kind == "list" and isinstance(node.value, dict) else {}
        if name in procedure.lists and parts:
            names = procedure.lists[name] or {part: part for part in parts}
            for k in filter(parts.__contains__, names):
                part = node.field(k)
                if part.kind == "list" and isinstance(part.value, dict):
                    yield from ((one, part.field(one), (name, k, one)) for one in part.value)
                else:
                    yield names[k], part, (name, k)
        else:
            yield name, node, (name,)


def _spelt_out(given: Any, name: str, choices: Sequence[str], procedure: Procedure) -> Any:
    """R accepts the start of a choice, as in `use = "pair"`. psych's own options do not."""
    if signature(procedure.python).parameters[name].annotation is bool:
        # R takes "TRUE" for true, and any number but zero: T may well be a variable.
        return _TRUTHS.get(given, given) if isinstance(given, str) else bool(given)
    if meant := {**_SPELLINGS.get(name, {}), **procedure.spellings.get(name, {})}.get(given):
        return meant
    if given is True and name == "cor" and "cor" in choices:
        return "cor"
    if given in choices or (procedure.r_name.startswith("psych::") and name != "use"):
        return given
    fitting = sorted((one for one in choices if one.startswith(str(given))), key=len)
    is_one_choice = fitting and all(fitting[-1].startswith(one) for one in fitting)
    return fitting[-1] if is_one_choice else given
