"""Reading a whole table into memory."""

import hashlib
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Literal

import pandas as pd

from parity.evidence.source import Source
from parity.tables.options import ReadOptions

DeclaredKind = Literal["continuous", "ordinal", "nominal", "label"]


@dataclass(frozen=True)
class LoadedTable:
    frame: pd.DataFrame
    source: Source
    labels: dict[str, str] = field(default_factory=dict)
    declared_kinds: dict[str, DeclaredKind] = field(default_factory=dict)
    n_obs: int | None = None


def load_table(path: str | PathLike[str], options: ReadOptions | None = None) -> LoadedTable:
    file = Path(path)
    frame = pd.read_csv(
        file, float_precision="round_trip", keep_default_na=False, na_values=["", "NA"]
    )
    data = file.read_bytes()
    source = Source(
        name=file.name,
        sha256=hashlib.sha256(data).hexdigest(),
        size_bytes=len(data),
        format="CSV",
        rows=len(frame),
        columns=frame.shape[1],
        reading=[],
    )
    return LoadedTable(frame, source)


def read_table(path: str | PathLike[str], **options: object) -> pd.DataFrame:
    return load_table(path, ReadOptions.model_validate(options)).frame
