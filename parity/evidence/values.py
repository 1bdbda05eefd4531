"""The building blocks of the record: exact numbers, labelled tables and translatable sentences."""

import hashlib
from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, WithJsonSchema

from parity.messages import catalogue

# JSON has no literal for these three, so they are spelt out; all other floats round-trip exactly.
Real = Annotated[
    float,
    WithJsonSchema({"anyOf": [{"type": "number"}, {"enum": ["NaN", "Infinity", "-Infinity"]}]}),
]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings")

    def stored_hash(self, *without: str) -> str:
        """Of the fields that its file had, so that those added by a later release do not count."""
        stored = self.model_dump_json(exclude=set(without), exclude_unset=True)
        return hashlib.sha256(stored.encode()).hexdigest()


class Table(Record):
    """A labelled matrix of numbers, stored row by row."""

    rows: list[str]
    columns: list[str]
    values: list[list[Real]]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        return cls(
            rows=[str(label) for label in frame.index],
            columns=[str(label) for label in frame.columns],
            values=frame.to_numpy(dtype=float).tolist(),
        )

    def frame(self) -> pd.DataFrame:
        values = np.array(self.values, dtype=float).reshape(len(self.rows), len(self.columns))
        return pd.DataFrame(values, index=self.rows, columns=self.columns)


class Note(Record):
    """A sentence that can be said again in another language: its code, values and English text."""

    code: str
    values: dict[str, int | Real | str | list[str]]
    text: str


def note(code: str, /, **values: float | str | Sequence[str]) -> Note:
    plain = {name: _plain(value) for name, value in values.items()}
    return Note(code=code, values=plain, text=catalogue().say(code, **plain))


def _plain(value: float | str | Sequence[str]) -> int | float | str | list[str]:
    if isinstance(value, str):
        return value
    if isinstance(value, int | np.integer):
        return int(value)
    if isinstance(value, float | np.floating):
        return float(value)
    return [str(item) for item in value]
