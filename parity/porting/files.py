"""Two files of loadings, and perhaps their data, to the record of their comparison."""

from pathlib import Path

from parity.errors import InputError
from parity.evidence.porting import PortingRecord
from parity.evidence.values import note
from parity.porting.comparing import compare_tables
from parity.porting.diagnosis import diagnose
from parity.porting.names import paired
from parity.porting.reading import read_loadings
from parity.tables.options import ReadOptions
from parity.tables.read import load_table

File = tuple[Path, ReadOptions]


def compare_files(
    a: File, b: File, data: File | None, tolerance: float | None, allow_rotation: bool
) -> PortingRecord:
    (ours, source_a), (theirs, source_b) = read_loadings(*a), read_loadings(*b)
    pair = paired(ours, theirs)
    record = compare_tables(pair, tolerance, allow_rotation)
    more: dict[str, object] = {"sources": [source_a, source_b]}
    if data:
        loaded = load_table(*data)
        if record.direct is None or pair.only_in_a or pair.only_in_b:
            more["remarks"] = [*record.remarks, note("porting.diagnosis.skipped")]
        else:
            try:
                diagnosis = diagnose(pair, loaded.frame)
            except InputError as error:
                raise InputError(f"{data[0]}: {error}") from None
            more["diagnosis"] = diagnosis.model_copy(update={"data": loaded.source})
    return record.model_copy(update=more)
