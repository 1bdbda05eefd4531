"""Which result of the Python script stands for which of the R script's."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Literal

import pandas as pd

from parity.evidence.migration import Place
from parity.evidence.pairing import Allowance, Language, Unpaired
from parity.evidence.values import Note, note
from parity.pairing.config import Config, Ignore, PairEntry
from parity.pairing.judge.judge import holds_groups
from parity.pairing.results.part_names import by_position
from parity.pairing.results.r_script import LeftInR
from parity.pairing.results.result import MODELS, Left, Result, name_key

_SIMULATED = ("pc_sim", "fa_sim", "ncomp", "nfact")
# From the strictest: the first that pairs a name with exactly one other is taken.
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    lambda name: name.replace(".", "_"),
    lambda name: name.replace(".", "_").strip("_").casefold(),
)
_PATHS: tuple[Callable[[str], str], ...] = (
    str,
    lambda name: PurePosixPath(name).name,
    lambda name: PurePosixPath(name).name.casefold(),
)


@dataclass(frozen=True)
class Candidate:
    r: Result
    python: Result
    by: Literal["name", "config", "value"]
    entry: PairEntry | None = None


@dataclass
class Counterparts:
    r: LeftInR
    python: Left
    config: Config
    pairs: list[Candidate] = field(default_factory=list)
    by_name: list[tuple[str, str]] = field(default_factory=list)
    """The variables and files that were paired without an entry."""
    unpaired: list[Unpaired] = field(default_factory=list)
    alone: dict[Language, list[Result]] = field(default_factory=lambda: {"R": [], "Python": []})
    """Fitted models and written tables without a counterpart."""
    _matters: set[int] = field(default_factory=set)
    _used: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._expressions: dict[Language, list[str]] = {"R": [], "Python": []}
        taken: set[Result] = set()
        for entry in self.config.pairs:
            if entry.python:
                taken |= self._pair_entry(entry)
        for of, spellings in (("objects", _SPELLINGS), ("files", _PATHS)):
            free = [
                {name: one for name, one in getattr(side, of).items() if one not in taken}
                for side in (self.r, self.python)
            ]
            self._pair_by_name(free[0], free[1], spellings, is_top=True)
        self._note_stale()
        for entry in self.config.pairs:
            if not entry.python and id(entry) not in self._used:
                self._list("R", entry.r, None, note("pairing.gap.entry"), "gap")

    def ignore_for(self, language: Language, result: Result | str, matters: bool) -> Ignore | None:
        name = result if isinstance(result, str) else result.name
        is_file = not isinstance(result, str) and result.is_file
        for one in self.config.ignores:
            given = one.r if language == "R" else one.python
            if given and not one.fields and _covers(given, name, is_file):
                self._matters |= {id(one)} if matters else set()
                return one
        return None

    def ignores_line(self, place: Place) -> bool:
        wanted = (place.within(self.r.run.script), str(place))
        found = [one for one in self.config.ignores if str(one.line) in wanted]
        self._matters |= set(map(id, found))
        return bool(found)

    def ignored_fields(self, r: Result) -> tuple[str, ...]:
        found = [
            one for one in self.config.ignores if one.fields and _covers(one.r, r.name, r.is_file)
        ]
        self._matters |= set(map(id, found))
        return tuple(name for one in found for name in one.fields)

    def allowances(self) -> Iterator[Allowance]:
        """An entry is looser than the default if it has kept something from being judged."""
        for one in self.config.ignores:
            if one.fields:
                what = note("pairing.allowed.fields", name=one.r, names=one.fields)
            elif one.line:
                what = note("pairing.allowed.line", line=str(one.line))
            else:
                language = "R" if one.r else "Python"
                what = note("pairing.allowed.ignored", name=one.r or one.python, language=language)
            yield Allowance(what=what, reason=one.reason, looser=id(one) in self._matters)

    def list_result(
        self,
        language: Language,
        result: Result,
        why: Note,
        weight: Literal["listed", "caveat", "gap"] = "listed",
    ) -> None:
        self._list(language, result.name, result.origin.place, why, weight)

    def _list(
        self,
        language: Language,
        name: str,
        place: Place | None,
        why: Note,
        weight: Literal["listed", "caveat", "gap"],
    ) -> None:
        one = Unpaired(language=language, name=name, place=place, why=why, weight=weight)
        self.unpaired.append(one)

    def _pair_entry(self, entry: PairEntry) -> set[Result]:
        sides: dict[Language, tuple[Left, str]] = {
            "R": (self.r, entry.r),
            "Python": (self.python, entry.python),
        }
        found = {}
        for language, (left, text) in sides.items():
            files = [one for name, one in left.files.items() if _covers(text, name, True)]
            value = left.objects.get(text) or next(iter(files), None) or left.expressions.get(text)
            if isinstance(value, Result):
                found[language] = value
                self._expressions[language] += [] if value.is_file else [text]
            elif not (self.ignore_for("R", entry.r, True) or left.run.stop):
                why = note("pairing.gap.expression", message=value or "NULL")
                self._list(language, text, None, why, "gap")
        if len(found) == 2:
            self._pair(found["R"], found["Python"], "config", entry)
        return set(found.values())

    def _pair_by_name(
        self,
        in_r: Mapping[str, Result],
        in_python: Mapping[str, Result],
        spellings: tuple[Callable[[str], str], ...],
        entry: PairEntry | None = None,
        is_top: bool = False,
    ) -> None:
        ours, theirs, found = dict(in_python), dict(in_r), {}
        for spell in spellings:
            keys = [[spell(name) for name in side] for side in (theirs, ours)]
            for name, key in zip(list(theirs), keys[0], strict=True):
                if keys[0].count(key) == keys[1].count(key) == 1:
                    found[name] = ours.pop(next(one for one in ours if spell(one) == key))
                    del theirs[name]
        for name, r in in_r.items():
            if name not in found:
                self._leave("R", r)
            elif self._pair(r, found[name], "config" if entry else "name", entry) and is_top:
                self.by_name.append((r.name, found[name].name))
        for python in ours.values():
            self._leave("Python", python, is_listed=is_top)

    def _pair(
        self, r: Result, python: Result, by: Literal["name", "config"], entry: PairEntry | None
    ) -> bool:
        """Whether anything of the two is to be judged."""
        if self.ignore_for("R", r, True) or self.ignore_for("Python", python, True):
            return False
        for own in self.config.pairs:
            if not own.python and _covers(own.r, r.name, r.is_file):
                self._used.add(id(entry := own))
        before = len(self.pairs)
        python = _by_keys(python, r) if r.kind == "record" and not r.positional else python
        is_count = r.origin.random == "simulated" and r.class_name != "parallel"
        if r.origin.random == "unseeded" or (is_count and not _is_observed(r)):
            self.list_result("R", r, note("pairing.left.unseeded"), "caveat")
        elif r.kind == python.kind == "record" and not (holds_groups(r) and r.origin.calls):
            self._pair_parts(r, python, entry)
        elif "other" in (r.kind, python.kind):
            self._leave_unknown(r, python, by)
        elif by == "name" and _is_setting(r):
            self.list_result("R", r, note("pairing.left.setting"))
        elif r.class_name == "parallel" and python.kind == "table":
            why = "unseeded" if r.origin.random == "simulated" else "unknown"
            self.list_result("R", r, note(f"pairing.left.{why}"), "caveat")
        else:
            self.pairs.append(Candidate(r, python, by, entry))
        return len(self.pairs) > before

    def _pair_parts(self, r: Result, python: Result, entry: PairEntry | None) -> None:
        ours, theirs = dict(python.parts), dict(r.parts)
        is_shared = {*map(name_key, ours)} & {*map(name_key, theirs)}
        if len(ours) == len(theirs) and not is_shared and (r.positional or python.positional):
            ours = dict(zip(theirs, ours.values(), strict=True)) if r.class_name == "list" else ours
        if r.class_name == "parallel" and r.origin.random == "simulated":
            theirs = {key: one for key, one in theirs.items() if name_key(key) not in _SIMULATED}
            self.list_result("R", r, note("pairing.left.simulated"), "caveat")
        self._pair_by_name(theirs, ours, (str, name_key), entry)

    def _leave_unknown(self, r: Result, python: Result, by: str) -> None:
        is_covered = self._is_mentioned("R", r) and by == "name"
        is_gap = by == "config" or r.needs_counterpart or python.needs_counterpart
        if (is_gap or r.kind == "table") and not is_covered and not _is_setting(r):
            why = note("pairing.gap.unlike", r=r.class_name, python=python.class_name)
            self.list_result("R", r, why, "gap" if is_gap else "caveat")
        else:
            self.list_result("R", r, note("pairing.left.unknown"))

    def _leave(self, language: Language, whole: Result, is_listed: bool = True) -> None:
        needing = [one for one in whole.within() if one.needs_counterpart]
        needing = [whole] if whole.is_file and needing else needing
        if self.ignore_for(language, whole, bool(needing)):
            return
        if needing:
            self.alone[language] += [
                one
                for one in needing
                if not (self._is_mentioned(language, one) or self.ignore_for(language, one, True))
            ]
        elif self._is_mentioned(language, whole):
            return
        elif whole.origin.random in ("unseeded", "simulated") and not _is_observed(whole):
            self.list_result(language, whole, note("pairing.left.unseeded"), "caveat")
        elif is_listed and (whole.kind != "other" or whole.is_file):
            code = "unknown" if whole.kind == "other" else "alone"
            self.list_result(language, whole, note(f"pairing.left.{code}"))

    def _is_mentioned(self, language: Language, result: Result) -> bool:
        """Whether an entry's expression takes something from it, and not just from its list."""
        # In R a dot is part of a name.
        end = r"(?![\w.])" if language == "R" else r"(?!\w)"
        name = re.compile(rf"(?<![\w.$@]){re.escape(_as_path(result.name))}{end}")
        texts = () if result.is_file else self._expressions[language]
        return any(name.search(_as_path(text)) for text in texts)

    def _note_stale(self) -> None:
        """Python has a result where R's statement was skipped."""
        spell = _SPELLINGS[-1]
        for name in self.r.stale:
            namesakes = [
                one for key, one in self.python.objects.items() if spell(key) == spell(name)
            ]
            if namesakes and not self.ignore_for("R", name, True):
                self._list("R", name, None, note("pairing.gap.stale"), "gap")

    def spare_fits(self) -> list[Result]:
        """R's fits that a Python model without a namesake may stand for."""
        return [one for one in self.r.fits if one.kind in MODELS and one not in self.alone["R"]]


def _covers(given: str, name: str, is_file: bool) -> bool:
    """An entry for a list or a workbook is one for its parts too. A file needs no folder."""
    names = (name, PurePosixPath(name).name) if is_file else (name,)
    return any(
        one == given or one.startswith(tuple(given + sign for sign in "$[:")) for one in names
    )


def _as_path(expression: str) -> str:
    """`fits[["a"]]`, `fits['a']` and `fits$a` are one."""
    return re.sub(r"""\[\[?["']?([^]["']+)["']?\]\]?""", r"$\1", expression).replace("`", "")


def _by_keys(python: Result, r: Result) -> Result:
    """A dict of numbers is read as a vector, unless it stands for one of R's lists."""
    if python.table is None or "dict" not in python.class_name.lower():
        return python
    is_named = all(part.name.endswith(f"${key}") for key, part in r.parts.items())
    parts = {
        str(key): replace(
            python,
            name=f"{python.name}[{key!r}]" if is_named else by_position(python.name, at, "Python"),
            table=pd.DataFrame([value]),
            class_name="number",
        )
        for at, (key, value) in enumerate(python.table[0].items())
    }
    return replace(python, kind="record", table=None, parts=parts)


def _is_observed(r: Result) -> bool:
    return r.name.endswith(("$pc.values", "$fa.values"))


def _is_setting(r: Result) -> bool:
    """A typed word or a path, which each language spells in its own way."""
    if r.table is None or r.table.size != 1 or not isinstance(word := r.table.iat[0, 0], str):
        return False
    return r.origin.constant or "/" in word or "\\" in word
