"""Where a table came from and how it was read."""

from parity.evidence.values import Note, Record


class Source(Record):
    name: str
    """The file's name, without its folder."""
    sha256: str
    size_bytes: int
    format: str
    rows: int
    columns: int
    reading: list[Note]
    """Every choice made while reading: encoding, separator, lines skipped, columns converted."""
