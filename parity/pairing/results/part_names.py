"""Keeping the names of cases out of the evidence, where a list is named by them, as by `split`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from parity.evidence.pairing import Language
from parity.pairing.results.result import Result, name_key

_MAX_CATEGORIES = 20


def without_labels(objects: Mapping[str, Result], language: Language) -> dict[str, Result]:
    """A part that bears a case's label goes by its position. It is still paired by that label."""
    everything = [one for whole in objects.values() for one in whole.within()]
    keys = {name_key(key) for one in everything if one.kind == "record" for key in one.parts}
    tables = [one.table for one in everything if one.kind == "table" and one.table is not None]
    labels = _labels(tables) & keys if keys else set()
    return {name: _renamed(one, one.name, labels, language) for name, one in objects.items()}


def by_position(name: str, at: int, language: Language) -> str:
    return f"{name}[[{at + 1}]]" if language == "R" else f"list({name}.values())[{at}]"


def _labels(tables: list[pd.DataFrame]) -> set[str]:
    """The words and whole numbers of the columns that tell cases apart, in whichever tables."""
    cells: dict[object, set[object]] = defaultdict(set)
    telling, repeating, variables = set(), set(), set[object]()
    for table in tables:
        variables.update(table.columns)
        rows = [] if isinstance(table.index, pd.RangeIndex) else [(None, table.index.to_series())]
        for name, column in [*rows, *table.items()]:
            is_number = column.dtype.kind in "biuf"
            if not is_number or (column.dropna() % 1 == 0).all():
                cells[name].update(distinct := column.dropna().unique())
                if len(distinct) < column.count():
                    repeating.add(name)
                elif not is_number and name is not None:
                    telling.add(name)
    # A summary has each category once, so a short column must repeat in no table.
    telling -= repeating
    found = [own for name, own in cells.items() if name in telling or len(own) > _MAX_CATEGORIES]
    return {name_key(cell) for own in found for cell in own} - {*map(name_key, variables)}


def _renamed(result: Result, name: str, labels: set[str], language: Language) -> Result:
    if not labels:
        return result
    parts = {}
    for at, (key, part) in enumerate(result.parts.items()):
        own = name + part.name.removeprefix(result.name)
        if result.kind == "record" and not result.positional and name_key(key) in labels:
            own = by_position(name, at, language)
        parts[key] = _renamed(part, own, labels, language)
    return replace(result, name=name, parts=parts)
