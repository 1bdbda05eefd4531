"""Message catalogues: one folder of TOML files per language.

An entry is a `str.format` template, or a table with `one` and `other` chosen by the value `count`.
Nested tables give dotted codes. Users' text is only ever a value, never part of a template.
"""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

_ROOT = Path(__file__).parent
Entry = str | dict[str, str]


@dataclass(frozen=True)
class Catalogue(Formatter):
    language: str
    entries: Mapping[str, Entry]

    def say(self, code: str, /, **values: object) -> str:
        entry = self.entries[code]
        if not isinstance(entry, str):
            entry = entry["one" if values["count"] == 1 else "other"]
        return self.vformat(entry, (), values)

    def format_field(self, value: object, format_spec: str) -> str:
        if isinstance(value, list | tuple):
            items = (self.format_field(item, format_spec) for item in value)
            return self.say("list_separator").join(items)
        return value if isinstance(value, str) else format(value, format_spec)


def languages() -> list[str]:
    return sorted({file.parent.name for file in _ROOT.glob("*/*.toml")})


def read_entries(folder: Path) -> dict[str, Entry]:
    return {
        code: entry
        for file in sorted(folder.glob("*.toml"))
        for code, entry in _flatten(tomllib.loads(file.read_text(encoding="utf-8")))
    }


@cache
def catalogue(language: str = "en") -> Catalogue:
    """The messages of a language, with English for any that it lacks."""
    return Catalogue(language, read_entries(_ROOT / "en") | read_entries(_ROOT / language))


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Entry]]:
    for key, entry in table.items():
        if isinstance(entry, str) or entry.keys() == {"one", "other"}:
            yield prefix + key, entry
        else:
            yield from _flatten(entry, f"{prefix}{key}.")
